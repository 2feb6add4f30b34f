# make test-page    tests the report's page in headless Chromium; CHROMIUM=program names another build
.PHONY: test-page

test-page: $(BUILD)/tanto-lua
	@tools/packages install tests browser
	@TANTO_BUILD=$(abspath $(BUILD)) $(BUILD)/tanto-lua spec/run.lua spec/lua/report/page_in_browser.lua
