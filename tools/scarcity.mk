# spec/bindings/lua/scarcity_test.c makes each of these calls fail in turn.
SCARCE := malloc calloc realloc aligned_alloc strdup open_memstream mmap pthread_create \
  host_metered_allocate
$(BUILD)/spec/bindings/lua/scarcity_test: LIBS += $(addprefix -Wl$(comma)--wrap=,$(SCARCE))
comma := ,
