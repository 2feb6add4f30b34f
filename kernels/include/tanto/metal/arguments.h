// A kernel's arguments: those fixed when it is compiled, and those in L1.
#pragma once

template <typename T, typename... Values>
ALWI constexpr std::array<T, sizeof...(Values)> make_array(Values... values) {
  return {T(values)...};
}

constexpr std::array<uint32_t, TANTO_COMPILE_ARG_COUNT> kernel_compile_time_args = {
    KERNEL_COMPILE_TIME_ARGS};

template <uint32_t index> constexpr uint32_t get_ct_arg() {
  static_assert(index < kernel_compile_time_args.size(),
                "the host gave fewer compile arguments than the kernel reads");
  return kernel_compile_time_args[index];
}
#define get_compile_time_arg_val(...) get_ct_arg<(__VA_ARGS__)>()

namespace _sim {
struct NamedArg {
  std::string_view name;
  uint32_t value;
};
constexpr NamedArg named_args[] = {TANTO_NAMED_ARGS{}};

// In a constant expression, the compiler quotes its name. Elsewhere the search may run on the chip.
[[noreturn]] ALWI void the_host_gave_no_compile_argument_of_this_name() {
  fail("the host gave no compile argument of this name");
}

template <typename T> ALWI T read_word(uint32_t address) {
  static_assert(sizeof(T) == 4, "a runtime argument has four bytes");
  return *reinterpret_cast<T *>(address);
}
} // namespace _sim

ALWI constexpr uint32_t get_named_compile_time_arg_val(std::string_view name) {
  for (size_t i = 0; i + 1 < std::size(_sim::named_args); i++)
    if (_sim::named_args[i].name == name) return _sim::named_args[i].value;
  _sim::the_host_gave_no_compile_argument_of_this_name();
}

ALWI constexpr uint32_t get_named_ct_arg(std::string_view name) {
  return get_named_compile_time_arg_val(name);
}

ALWI uintptr_t get_arg_addr(int index) { return _sim::get_arg_addr(index); }
ALWI uintptr_t get_common_arg_addr(int index) { return _sim::get_common_arg_addr(index); }

template <typename T> ALWI T get_arg_val(int index) {
  return _sim::read_word<T>(_sim::get_arg_val(index));
}
template <typename T> ALWI T get_common_arg_val(int index) {
  return _sim::read_word<T>(_sim::get_common_arg_val(index));
}
