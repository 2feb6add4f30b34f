# Compiling and linting C++, and the tests of both C++ host APIs.
CXXFLAGS ?= $(CFLAGS)
METALIUM := bindings/metalium

# The layer sees only the public headers, as any other host does.
CXX_LANGUAGE = -std=c++20 -ffp-contract=off -iquote . -I$(BUILD)/include -Ibindings/cpp \
  -I$(METALIUM)/include $(patsubst -I%,-isystem %,$(shell pkg-config --cflags fmt))
CXX_WARNINGS := $(filter-out -Wstrict-prototypes,$(WARNINGS))
CXX_LINK = $(CXX) $(SANITIZERS) $(CXXFLAGS) $(LDFLAGS)
CXX_LIBS = -L$(BUILD) -ltanto $(shell pkg-config --libs fmt) -pthread

CXX_COMPILE = $(CXX) $(CXX_LANGUAGE) $(CXX_WARNINGS) $(SANITIZERS) -fPIC -pthread $(CPPFLAGS) \
  $(CXXFLAGS) -MMD -MP

# Parsing the standard headers and fmt would be most of the time for each file.
CXX_PRELUDE := $(BUILD)/obj/prelude.hpp
$(CXX_PRELUDE).gch: $(METALIUM)/include/tanto_metalium/common.hpp | ready
	@mkdir -p $(@D)
	@echo '#include <tanto_metalium/common.hpp>' >$(CXX_PRELUDE)
	@$(CXX_COMPILE) -MF $@.d -x c++-header $(CXX_PRELUDE) -o $@

$(BUILD)/obj/$(METALIUM)/%.o: $(METALIUM)/%.cpp $(CXX_PRELUDE).gch $(BUILD)/tanto.pc
	@mkdir -p $(@D)
	@echo "  CXX   $<"
	@$(CXX_COMPILE) -include $(CXX_PRELUDE) -c $< -o $@

$(BUILD)/obj/%.o: %.cpp $(BUILD)/tanto.pc | ready
	@mkdir -p $(@D)
	@echo "  CXX   $<"
	@$(CXX_COMPILE) -c $< -o $@

CXX_TESTS := $(patsubst %.cpp,$(BUILD)/%,$(if $(wildcard spec),$(call files,spec,*_test.cpp)))
CXX_BENCHMARKS := $(patsubst %.cpp,$(BUILD)/%,$(wildcard bench/hosts/*.cpp))
METALIUM_HOSTS := $(filter $(BUILD)/spec/$(METALIUM)/%,$(CXX_TESTS)) $(CXX_BENCHMARKS)
test: $(CXX_TESTS)
bench: $(CXX_BENCHMARKS)

$(METALIUM_HOSTS): $(BUILD)/libtanto-metalium.so
$(METALIUM_HOSTS): private CXX_LIBS += -ltanto-metalium
$(CXX_TESTS) $(CXX_BENCHMARKS): $(BUILD)/%: $(BUILD)/obj/%.o $(BUILD)/libtanto.so
	@mkdir -p $(@D)
	@$(CXX_LINK) $< -Wl,-rpath,$(abspath $(BUILD)) $(CXX_LIBS) -o $@

# Other .cpp files are kernels.
CXX_TIDY_TARGETS = $(addprefix tidy/,$(filter $(METALIUM)/%.cpp %_test.cpp bench/hosts/%.cpp \
  examples/metalium/%.cpp,$(FILES)))

tidy/%.cpp: $(BUILD)/tanto.pc FORCE
	@clang-tidy-14 --quiet $(TIDY_FLAGS) $*.cpp -- $(CXX_LANGUAGE) $(CXX_WARNINGS) $(ANALYZER) \
	  -fno-caret-diagnostics
