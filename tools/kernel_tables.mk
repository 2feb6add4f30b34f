.PHONY: kernel-tables
kernel-tables: $(BUILD)/tanto-lua
	@$< tools/kernel_tables.lua >$(BUILD)/kernel-language.md
	@mv $(BUILD)/kernel-language.md docs/kernel-language.md
