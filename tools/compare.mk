# make bench AGAINST=x   compares start-up with x: a git revision, or a folder with another build
RELEASED := 1deeb26
AGAINST ?= $(RELEASED)
.PHONY: other-build

ifneq ($(filter bench,$(MAKECMDGOALS)),)
ifneq ($(findstring $(or $(ONLY),start),bench/start_bench.lua),)
bench: other-build $(BUILD)/tanto.so

ifneq ($(wildcard $(AGAINST)/tanto-lua),)
bench: export TANTO_OTHER_BUILD := $(AGAINST)
else ifneq ($(shell git rev-parse -q --verify '$(AGAINST)^{commit}' 2>/dev/null),)
OTHER := $(BUILD)/revisions/$(shell git rev-parse --short '$(AGAINST)^{commit}')
bench: export TANTO_OTHER_BUILD := $(OTHER)/build

other-build: $(OTHER)/Makefile
	@$(MAKE) --no-print-directory -C $(OTHER) build/tanto-lua build/tanto.so BUILD=build

$(OTHER)/Makefile:
	@rm -rf $(@D).new && mkdir -p $(@D).new
	@git archive '$(AGAINST)' | tar -xC $(@D).new
	@mv $(@D).new $(@D)
else ifneq ($(AGAINST),$(RELEASED))
$(error AGAINST is neither a revision of this clone nor a folder with a tanto-lua: $(AGAINST))
endif

endif
endif
