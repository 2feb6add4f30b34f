# make lint     formatters in check mode, linters, and the type check
# make check    the tests, and lint without the static analyzer on the files that differ from BASE
# make format   formats the sources
# FILES="a.c b.lua" limits lint and format to those files.
TOOLS ?= $(or $(TANTO_TOOLS),.tools)
STYLUA := $(TOOLS)/node_modules/.bin/stylua
LANGUAGE_SERVER := $(TOOLS)/conda/bin/lua-language-server

FILES ?= $(call files,$(wildcard sim src bindings lua kernels examples spec bench tools .ci),*)
C_FILES = $(filter %.c %.h %.cpp %.hpp,$(FILES))
LUA_FILES = $(filter %.lua,$(FILES))
TIDY_TARGETS = $(addprefix tidy/,$(filter %.c,$(FILES)))

# The analyzer follows this many states in each function. Its default of 225000 takes four times as long.
ANALYZER ?= -Xclang -analyzer-config -Xclang max-nodes=40000
BASE ?= $(shell git rev-parse -q --verify @{upstream} 2>/dev/null || echo HEAD)
CHANGED = $(filter $(shell git diff --name-only $(BASE); git ls-files --others --exclude-standard),$(FILES))

.PHONY: check lint-changed setup-lint lint lint-format lint-lua lint-types lint-scripts format

setup-lint:
	@tools/packages install lint
	@$(MAKE) --no-print-directory $(STYLUA) $(LANGUAGE_SERVER)

$(STYLUA):
	npm install --silent --no-package-lock --prefix $(TOOLS) @johnnymorganz/stylua-bin@2.5.2

$(LANGUAGE_SERVER):
	micromamba create --yes --quiet --prefix $(abspath $(TOOLS))/conda --channel conda-forge \
	  lua-language-server

lint: lint-format lint-lua $(if $(filter lua/%,$(FILES)),lint-types) lint-scripts $(TIDY_TARGETS) \
  $(CXX_TIDY_TARGETS) $(ALONE_TARGETS)

check: test lint-changed

# A header is linted through the files that include it, and without the analyzer they are quick.
lint-changed:
	@$(MAKE) --no-print-directory lint TIDY_FLAGS='--checks=-clang-analyzer-*' \
	  FILES='$(sort $(CHANGED) $(if $(filter %.h,$(CHANGED)),$(filter %.c,$(FILES))) \
	    $(if $(filter %.hpp,$(CHANGED)),$(CXX_SOURCES)))'

format:
	$(if $(C_FILES),@clang-format-14 -i $(C_FILES))
	@# StyLua sometimes needs a second pass to settle.
	$(if $(LUA_FILES),@$(STYLUA) $(LUA_FILES) && $(STYLUA) $(LUA_FILES))

lint-format:
	$(if $(C_FILES),@clang-format-14 --dry-run --Werror $(C_FILES))
	$(if $(LUA_FILES),@$(STYLUA) --check $(LUA_FILES))

lint-lua:
	$(if $(LUA_FILES),@luacheck --quiet $(LUA_FILES))

lint-types:
	@mkdir -p $(BUILD)
	@$(LANGUAGE_SERVER) --check lua --checklevel Warning --configpath $(abspath .luarc.json) \
	  --logpath $(abspath $(BUILD))/types >$(BUILD)/types.txt || { cat $(BUILD)/types.txt; exit 1; }

lint-scripts:
	@shellcheck .ci/run tools/packages tools/run-specs
	$(if $(filter %.py,$(FILES)),@pyflakes3 $(filter %.py,$(FILES)))

# Huge pages make the analyzer a little faster.
tidy/%: export GLIBC_TUNABLES := glibc.malloc.hugetlb=1
tidy/%: FORCE
	@clang-tidy-14 --quiet $(TIDY_FLAGS) $* -- $(LANGUAGE) $(WARNINGS) $(ANALYZER) -fno-caret-diagnostics
