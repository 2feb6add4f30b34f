# make setup-metal   installs what Metal kernels need: clang, lld and the standard headers
.PHONY: setup-metal

setup-metal:
	@tools/packages install metal

# Precompiling the standard headers takes longer than building three kernels, so the library and the
# program contain the result, the kit. If clang is missing, or in a cross build, they contain no kit,
# and the first launch of a Metal kernel makes one.
$(BUILD)/libtanto.so $(BUILD)/libtanto.a $(BUILD)/tanto-lua: $(BUILD)/obj/packed_kit.o

$(BUILD)/pack_kit: $(call objects,tools/pack_kit.c) $(LIBRARY_OBJECTS)
	@$(LINK) $^ $(LIBS) -o $@

$(BUILD)/kit.pack: $(BUILD)/pack_kit FORCE
	@$(call generate,$< $(BUILD)/cache/metal >$(DRAFT) 2>/dev/null || :)

$(BUILD)/obj/packed_kit.o: tools/packed_kit.c $(BUILD)/kit.pack
	@$(COMPILE) -fno-lto -Wa,-I$(BUILD) -c $< -o $@
