-- The manual's examples of findings give the reports that it shows, and their fixes work.
local compute = require "spec.support.compute"
local support = require "spec.support"

local function page(name)
  return (support.run { "cat", "docs/" .. name })
end

local KERNEL = [[
#include "compute_kernel_api/eltwise_binary.h"
#include "compute_kernel_api/eltwise_unary/eltwise_unary.h"
#include "compute_kernel_api/matmul.h"
#include "compute_kernel_api/tile_move_copy.h"
#include "compute_kernel_api/tilize.h"
void kernel_main() {
  constexpr uint32_t a = 0, b = 1, out = 16, mid = 24;
  cb_wait_front(a, 1), cb_wait_front(b, 1), cb_reserve_back(out, 1);
#line 1
%s
  cb_push_back(out, 1);
}]]

local function case_of(diff, without)
  local body = diff:gsub("\n%" .. without .. "[^\n]*", ""):gsub("\n.", "\n"):sub(2)
  return { metal = KERNEL:format(body), formats = { M = "float32" } }
end

describe("docs/findings-compute.md", function()
  local count = 0
  for code, diff, report in
    page("findings-compute.md"):gmatch "\n## (%S+).-```diff(.-)\n```.-```text\n(.-)\n?```"
  do
    count = count + 1
    it(code, function()
      local wrong, fixed = case_of(diff, "+"), case_of(diff, "-")
      if code == "contract" then
        assert.equal(report, compute.warnings(wrong)[1].message)
        compute.clean(fixed)
      else
        local failure = support.fails(code, function()
          compute.run(wrong)
        end)
        assert.equal(report, failure.message)
        compute.run(fixed)
      end
    end)
  end
  assert(count == 7)
end)

describe("docs/llk.md", function()
  it("shows what the command prints", function()
    local name, shown = page("llk.md"):match "%$ tanto%-lua llk (%S+)\n(.-)```"
    assert.equal(shown, (support.run { support.program, "llk", name }))
  end)
end)
