# make test-threads    runs what uses several threads under ThreadSanitizer
.PHONY: test-threads threaded-spec threaded-c-tests

THREADED_TESTS := $(patsubst %,$(BUILD)/spec/%_test,bindings/lua/host/states bindings/lua/host/interrupt \
  bindings/lua/host/debugger bindings/lua/closing src/objects/random_calls)

# ThreadSanitizer's fixed memory layout can clash with address randomisation.
test-threads:
	@setarch -R $(MAKE) --no-print-directory --output-sync=target threaded-spec threaded-c-tests \
	  BUILD=$(BUILD)/threads SANITIZE=thread CFLAGS="-O1 -g"

threaded-spec: $(BUILD)/tanto-lua
	@$< spec/run.lua spec/sim/schedule/multicore_spec.lua spec/lua/debug

threaded-c-tests: $(THREADED_TESTS)
	@for test in $^; do $$test || exit; done
