# C++: the Metalium layer, which is a library of its own, and the tests of both C++ host APIs.
CXXFLAGS ?= $(CFLAGS)
METALIUM := bindings/metalium
METALIUM_LIBRARY := libtanto-metalium.so
METALIUM_OBJECTS := $(patsubst %.cpp,$(BUILD)/obj/%.o,$(wildcard $(METALIUM)/*/*.cpp))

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

$(BUILD)/$(METALIUM_LIBRARY): $(METALIUM_OBJECTS) $(BUILD)/libtanto.so
	@echo "  LINK  $@"
	@$(CXX_LINK) -shared -Wl,-soname,$(METALIUM_LIBRARY) -Wl,-rpath,'$$ORIGIN' $(METALIUM_OBJECTS) \
	  $(CXX_LIBS) -o $@

CXX_TESTS := $(patsubst %.cpp,$(BUILD)/%,$(if $(wildcard spec),$(call files,spec,*_test.cpp)))
METALIUM_HOSTS := $(filter $(BUILD)/spec/$(METALIUM)/%,$(CXX_TESTS))
test: $(CXX_TESTS)

$(METALIUM_HOSTS): $(BUILD)/$(METALIUM_LIBRARY)
$(METALIUM_HOSTS): private CXX_LIBS += -ltanto-metalium
$(CXX_TESTS): $(BUILD)/%: $(BUILD)/obj/%.o $(BUILD)/libtanto.so
	@mkdir -p $(@D)
	@$(CXX_LINK) $< -Wl,-rpath,$(abspath $(BUILD)) $(CXX_LIBS) -o $@

# Other .cpp files are kernels.
CXX_TIDY_TARGETS = $(addprefix tidy/,$(filter $(METALIUM)/%.cpp %_test.cpp bench/hosts/%.cpp,$(FILES)))

tidy/%.cpp: $(BUILD)/tanto.pc FORCE
	@clang-tidy-14 --quiet $(TIDY_FLAGS) $*.cpp -- $(CXX_LANGUAGE) $(CXX_WARNINGS) $(ANALYZER) \
	  -fno-caret-diagnostics
