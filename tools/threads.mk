# make test-threads    runs what uses several threads under ThreadSanitizer
.PHONY: test-threads

# ThreadSanitizer's fixed memory layout can clash with address randomisation.
test-threads:
	@setarch -R $(MAKE) --no-print-directory test BUILD=$(BUILD)/threads SANITIZE=thread \
	  CFLAGS="-O1 -g" SPEC="spec/multicore_spec.lua spec/c_spec.lua"
