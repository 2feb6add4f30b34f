# make mutate    checks that the sanitizer reports the ops' kernels, and their translations,
#                with one call deleted or changed
.PHONY: mutate

mutate: $(BUILD)/tanto-lua
	@$(BUILD)/tanto-lua tools/mutate.lua $(ONLY)
	@$(BUILD)/tanto-lua tools/mutate_translations.lua $(ONLY)
