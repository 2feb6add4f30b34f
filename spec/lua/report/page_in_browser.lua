-- The report's page in headless Chromium. `make test-page` runs it.
local dkjson = require "dkjson"
local support = require "spec.support"
local tanto = require "tanto"
local timing = require "spec.support.timing"

local ODD_SOURCE = "// </script><!-- <b id=bold>&amp; ]]> ${1}\n"

-- Runs `probe` after the page's own scripts. Returns what it gives, and the console's messages.
local function in_browser(html, probe)
  local folder <close> = support.folder()
  local script =
    "<script>document.title = encodeURIComponent(JSON.stringify((() => {%s})()))</script>"
  local page = folder:write("page.html", html .. script:format(probe))
  local words = {
    "timeout",
    "120",
    os.getenv "CHROMIUM" or "chromium",
    "--user-data-dir=" .. folder.path .. "/profile",
  }
  local flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    .. "--disable-component-update --disable-sync --enable-logging=stderr --window-size=1300,900 --dump-dom"
  for flag in flags:gmatch "%S+" do
    words[#words + 1] = flag
  end
  words[#words + 1] = support.run { "id", "-u" } == "0\n" and "--no-sandbox" or nil
  words[#words + 1] = "file://" .. page
  local output, messages = support.run(words), {}
  for message in output:gmatch ":CONSOLE[^\n]*" do
    messages[#messages + 1] = message
  end
  local title = assert(output:match "<title>(.-)</title>", output):gsub("%%(%x%x)", function(hex)
    return string.char(tonumber(hex, 16))
  end)
  return dkjson.decode(title), messages
end

describe("the page", function()
  it("draws, zooms and keeps text as text in Chromium, with nothing on the console", function()
    local folder <close> = support.folder()
    local recording = tanto.record { report = folder.path .. "/p.html" }
    local report = timing.stream {
      tiles = 96,
      grid = "0-5,0",
      tanh = true,
      path = timing.ODD_PATH,
      source = ODD_SOURCE,
    }
    for tiles = 1, 7 do
      timing.stream { tiles = tiles }
    end
    recording:close()
    local seen, messages = in_browser(
      support.read(folder.path .. "/p.html"),
      [[
      const all = (selector) => [...document.querySelectorAll(selector)];
      const texts = (selector) => all(selector).map((element) => element.textContent);
      const click = (element) => element.dispatchEvent(new MouseEvent("click"));
      const seen = { verdict: texts("#verdict")[0], headings: texts("#sources h2"), lines: texts("td.text"),
        cores: all("#chip .core").length, banks: all("#chip .bank").length, links: all("#chip .link").length,
        injected: all("img, #bold").length, fetched: performance.getEntriesByType("resource").length,
        waits: texts("td.waiting").filter(Boolean).length, launches: all("#launch option").length, ranges: [] };
      const picture = canvas.toDataURL(), box = canvas.getBoundingClientRect();
      for (const act of [() => {}, () => click(byId("zoom-in")), () => click(byId("zoom-all")),
        () => canvas.dispatchEvent(new WheelEvent("wheel", { deltaY: -1, clientX: box.left + 300 }))]) {
        act();
        seen.ranges.push(view.to - view.from);
      }
      seen.redrawn = canvas.toDataURL() !== picture;
      canvas.dispatchEvent(new PointerEvent("pointermove", { clientX: box.left + 300, clientY: box.top + 30 }));
      seen.under = texts("#under")[0];
      click(all("#chip .core")[4]);
      seen.l1 = [texts("#l1-title")[0], ...texts("#l1 td:first-child").filter(Boolean)];
      for (const id of ["every", "noc1"]) byId(id).click();
      for (const id of ["metric", "launch"])
        for (const option of all(`#${id} option`)) {
          option.selected = true;
          byId(id).dispatchEvent(new Event("change"));
        }
      console.error("the one message");
      return seen;]]
    )
    assert.equal(1, #messages, table.concat(messages, "\n"))
    assert.matches("the one message", messages[1])
    assert.equal(report.bottleneck, seen.verdict)
    assert.same(
      { 6, 12, 0, 0, 8 },
      { seen.cores, seen.banks, seen.injected, seen.fetched, seen.launches }
    )
    assert.is_true(seen.links > 0 and seen.waits > 0 and seen.redrawn)
    assert.matches("reader: " .. timing.SHOWN_PATH, seen.headings[1], 1, true)
    assert.equal(ODD_SOURCE:sub(1, -2), seen.lines[9])
    for i, share in ipairs { 1, 0.5, 1, 0.8 } do
      assert.near(share * report.cycles, seen.ranges[i], 1)
    end
    assert.matches("^%(0,0%) reader: .* cycles", seen.under)
    assert.matches("L1 of core (4,0)", seen.l1[1], 1, true)
    assert.same({ "input", "output" }, { seen.l1[2], seen.l1[3] })
  end)

  it("calls a processor by the name that its track has, as in a Metalium program", function()
    local report = timing.profiled(function()
      return timing.stream { tiles = 4 }
    end)
    local seen = in_browser(
      report:to_html():gsub('"name":"reader"', '"name":"RISCV_1"'),
      'return ["metric", "sources"].map((id) => byId(id).textContent);'
    )
    assert.matches("RISCV_1 busy.*writer busy", seen[1])
    assert.matches("^RISCV_1: .*writer: ", seen[2])
  end)

  it("shows the counts of a launch that has no cycles", function()
    local seen, messages = in_browser(
      timing.stream({ tiles = 4, grid = "0-1,0" }):to_html(),
      'return [byId("verdict").textContent, byId("timed").hidden, document.querySelectorAll(".core").length];'
    )
    assert.same({}, messages)
    assert.same(
      { "There are no modelled cycles: the launch ran without the setting 'profile'.", true, 2 },
      seen
    )
  end)
end)
