# Compiling and linting C++, and the tests of both C++ host APIs.
CXXFLAGS ?= $(CFLAGS)
METALIUM := bindings/metalium

# The layer sees only the public headers, as any other host does.
CXX_LANGUAGE = -std=c++20 -ffp-contract=off -iquote . -I$(BUILD)/include -Ibindings/cpp \
  -I$(METALIUM)/include $(patsubst -I%,-isystem %,$(shell pkg-config --cflags fmt))
CXX_WARNINGS := $(filter-out -Wstrict-prototypes,$(WARNINGS))
CXX_LINK = $(CXX) $(SANITIZERS) $(CXXFLAGS) $(LDFLAGS)
CXX_LIBS = -L$(BUILD) -ltanto $(shell pkg-config --libs fmt) -pthread

$(BUILD)/obj/%.o: %.cpp $(BUILD)/tanto.pc | ready
	@mkdir -p $(@D)
	@echo "  CXX   $<"
	@$(CXX) $(CXX_LANGUAGE) $(CXX_WARNINGS) $(SANITIZERS) -fPIC -pthread $(CPPFLAGS) $(CXXFLAGS) \
	  -MMD -MP -c $< -o $@

# Reading the standard headers and fmt takes longer than any one source of the layer or of the tests.
# So each folder is compiled and linted as one file, whose name tells clang's analyzer to look inside.
UNIFIED := $(METALIUM)/%.cpp %_test.cpp
unified = $(patsubst %,$(BUILD)/unified/%UnifiedSource.cpp,$(sort $(dir $(filter $(UNIFIED),$(1)))))
unified_objects = $(patsubst %.cpp,$(BUILD)/obj/%.o,$(call unified,$(1)))

INCLUDE_EACH := printf '\#include "%s" // NOLINT(*-include)\n'
$(BUILD)/unified/%/UnifiedSource.cpp: FORCE
	@$(call generate,$(INCLUDE_EACH) $(sort $(wildcard $*/*.cpp)))

CXX_TEST_SOURCES := $(if $(wildcard spec),$(call files,spec,*_test.cpp))
CXX_TESTS := $(patsubst %.cpp,$(BUILD)/%,$(CXX_TEST_SOURCES))
CXX_BENCHMARKS := $(patsubst %.cpp,$(BUILD)/%,$(wildcard bench/hosts/*.cpp))
METALIUM_HOSTS := $(filter $(BUILD)/spec/$(METALIUM)/%,$(CXX_TESTS)) $(CXX_BENCHMARKS)
test: $(CXX_TESTS)
bench: $(CXX_BENCHMARKS)

$(METALIUM_HOSTS): $(BUILD)/libtanto-metalium.so
$(METALIUM_HOSTS): private CXX_LIBS += -ltanto-metalium
$(CXX_BENCHMARKS): $(BUILD)/%: $(BUILD)/obj/%.o
$(foreach source,$(CXX_TEST_SOURCES),$(eval $(BUILD)/$(source:.cpp=): $(call unified_objects,$(source))))
$(CXX_TESTS): private CXX_LIBS += -Wl,--defsym=main=$(@F)
# Optimising a test takes longer than running it.
$(call unified_objects,$(CXX_TEST_SOURCES)): private override CXXFLAGS += -O0
$(CXX_TESTS) $(CXX_BENCHMARKS): $(BUILD)/libtanto.so
	@mkdir -p $(@D)
	@$(CXX_LINK) $(filter %.o,$^) -Wl,-rpath,$(abspath $(BUILD)) $(CXX_LIBS) -o $@

# A test that does not include its folder's rig.hpp shows that its own few headers are enough. The
# unified source would hide a missing one, so the linter also compiles such a test alone.
ALONE_TARGETS = $(foreach test,$(filter %_test.cpp,$(FILES)), \
  $(if $(findstring rig.hpp,$(file <$(test))),,alone/$(test)))

alone/%: $(BUILD)/tanto.pc FORCE
	@$(CXX) $(CXX_LANGUAGE) -fsyntax-only $*

# Other .cpp files are kernels.
CXX_SOURCES = $(filter $(UNIFIED) bench/hosts/%.cpp examples/metalium/%,$(C_FILES))
CXX_TIDY_TARGETS = $(addprefix tidy/,$(call unified,$(CXX_SOURCES)) \
  $(filter-out $(UNIFIED),$(CXX_SOURCES)))

tidy/%.cpp: %.cpp $(BUILD)/tanto.pc FORCE
	@clang-tidy-14 --quiet --config-file=.clang-tidy $(TIDY_FLAGS) $< -- $(CXX_LANGUAGE) $(CXX_WARNINGS) $(ANALYZER) \
	  -fno-caret-diagnostics
