# make test-threads    runs what uses several threads under ThreadSanitizer
.PHONY: test-threads threaded-tests

THREADED_TESTS := $(patsubst %,$(BUILD)/spec/c/%_test,states closing random_calls)

# ThreadSanitizer's fixed memory layout can clash with address randomisation.
test-threads:
	@setarch -R $(MAKE) --no-print-directory threaded-tests BUILD=$(BUILD)/threads SANITIZE=thread \
	  CFLAGS="-O1 -g"

threaded-tests: $(BUILD)/tanto-lua $(THREADED_TESTS)
	@for test in $(THREADED_TESTS); do $$test || exit; done
	@$(BUILD)/tanto-lua spec/run.lua spec/multicore_spec.lua
