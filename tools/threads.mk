# make test-threads    runs the tests that use several threads, under ThreadSanitizer
.PHONY: test-threads threaded-tests

THREADED_TESTS := $(patsubst %,spec/%_test,bindings/lua/host/states bindings/lua/host/interrupt \
  bindings/lua/host/debugger bindings/lua/closing src/objects/random_calls)

# ThreadSanitizer's fixed memory layout can clash with address randomisation.
test-threads:
	@setarch -R $(MAKE) --no-print-directory threaded-tests BUILD=$(BUILD)/threads SANITIZE=thread \
	  CFLAGS="-O1 -g1"

threaded-tests: $(BUILD)/tanto-lua $(addprefix $(BUILD)/,$(THREADED_TESTS))
	@$(RUN_SPECS) $(THREADED_TESTS:=.c) spec/sim/schedule/multicore_spec.lua spec/lua/debug \
	  spec/sim/rv32/native_spec.lua
