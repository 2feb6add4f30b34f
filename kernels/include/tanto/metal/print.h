// DPRINT, as a stream and with a format.
#pragma once

struct ENDL {};
struct FIXED {};
struct DEFAULTFLOAT {};
struct DEC {};
struct HEX {};
struct OCT {};

namespace _sim {
template <typename Value, int tag> struct Marked {
  Value val;
  constexpr explicit Marked(Value value) : val(value) {}
};
} // namespace _sim

using BF16 = _sim::Marked<uint16_t, 0>;
using F32 = _sim::Marked<float, 0>;
using U32 = _sim::Marked<uint32_t, 0>;
using SETW = _sim::Marked<int, 0>;
using SETPRECISION = _sim::Marked<int, 1>;

struct U32_ARRAY {
  const uint32_t *ptr;
  uint32_t len;
  constexpr U32_ARRAY(const uint32_t *words, uint32_t count) : ptr(words), len(count) {}
};

struct SliceRange {
  uint8_t h0, h1, hs, w0, w1, ws;

  static constexpr SliceRange hw0_32_16() { return {0, 32, 16, 0, 32, 16}; }
  static constexpr SliceRange hw0_32_8() { return {0, 32, 8, 0, 32, 8}; }
  static constexpr SliceRange hw0_32_4() { return {0, 32, 4, 0, 32, 4}; }
  static constexpr SliceRange h0_w0_32() { return {0, 1, 1, 0, 32, 1}; }
  static constexpr SliceRange h0_32_w0() { return {0, 32, 1, 0, 1, 1}; }
  static constexpr SliceRange hw041() { return {0, 4, 1, 0, 4, 1}; }
};

enum dprint_tslice_cb_t { TSLICE_INPUT_CB, TSLICE_OUTPUT_CB };
enum dprint_tslice_ptr_t { TSLICE_RD_PTR, TSLICE_WR_PTR };

namespace _sim {
inline dprint_tslice_ptr_t printing_end = TSLICE_RD_PTR;

#ifdef COMPILE_FOR_NCRISC
constexpr dprint_tslice_ptr_t usual_end = TSLICE_WR_PTR;
#else
constexpr dprint_tslice_ptr_t usual_end = TSLICE_RD_PTR;
#endif

struct Slice {
  uint32_t address;
  DataFormat format;
  uint32_t height, width;
  SliceRange range;
  bool ends_rows, untilized;
};
} // namespace _sim

// The whole range is printed, however small `most_bytes` is.
template <int most_bytes = 64> struct TileSlice : _sim::Slice {
  ALWI TileSlice(uint8_t cb, int tile, const SliceRange &range, dprint_tslice_cb_t,
                 dprint_tslice_ptr_t end = _sim::usual_end, bool ends_rows = true,
                 bool untilized = true)
      : Slice{(end == TSLICE_WR_PTR ? get_write_ptr(cb) : get_read_ptr(cb)) +
                  tile * get_tile_size(cb),
              get_dataformat(cb),
              unpack_tile_r_dim[cb],
              unpack_tile_c_dim[cb],
              range,
              ends_rows,
              untilized} {}

  ALWI TileSlice(uint8_t cb, int tile, const SliceRange &range, bool ends_rows = true,
                 bool untilized = true)
      : TileSlice(cb, tile, range, TSLICE_INPUT_CB, _sim::printing_end, ends_rows, untilized) {}
};
using TSLICE = TileSlice<>;

namespace _sim {
struct Style {
  char integers = 'd', floats = 'g';
  int width = 0, precision = 6;
};
inline Style style;

struct Printer {
  using Self = const Printer &;

  ALWI Self operator<<(const char *text) const { return print_text(uintptr_t(text), ~0U), *this; }
  ALWI Self operator<<(char letter) const { return print_text(uintptr_t(&letter), 1), *this; }
  ALWI Self operator<<(ENDL) const { return *this << "\n"; }
  ALWI Self operator<<(FIXED) const { return style.floats = 'f', *this; }
  ALWI Self operator<<(DEFAULTFLOAT) const { return style.floats = 'g', *this; }
  ALWI Self operator<<(DEC) const { return style.integers = 'd', *this; }
  ALWI Self operator<<(HEX) const { return style.integers = 'x', *this; }
  ALWI Self operator<<(OCT) const { return style.integers = 'o', *this; }
  ALWI Self operator<<(SETW width) const { return style.width = width.val, *this; }
  ALWI Self operator<<(SETPRECISION digits) const { return style.precision = digits.val, *this; }
  ALWI Self operator<<(F32 number) const { return *this << number.val; }
  ALWI Self operator<<(U32 number) const { return *this << number.val; }
  ALWI Self operator<<(BF16 number) const {
    return *this << __builtin_bit_cast(float, uint32_t(number.val) << 16);
  }
  ALWI Self operator<<(const volatile void *pointer) const { return *this << uintptr_t(pointer); }

  template <typename T, typename = std::enable_if_t<std::is_arithmetic_v<T> || std::is_enum_v<T>>>
  ALWI Self operator<<(T number) const {
    uint64_t bits = uint64_t(number);
    char letter = style.integers == 'd' && !std::is_signed_v<T> ? 'u' : style.integers;
    if constexpr (std::is_floating_point_v<T>)
      bits = __builtin_bit_cast(uint64_t, double(number)), letter = style.floats;
    else if (letter != 'd' && sizeof number < sizeof bits) bits = uint32_t(bits);
    return print_number(bits, letter, style.width, style.precision), *this;
  }

  Self operator<<(U32_ARRAY words) const {
    for (uint32_t i = 0; i < words.len; i++) *this << HEX() << "0x" << words.ptr[i] << " ";
    return *this;
  }

  // A block format has an exponent for each 16 elements, and then a sign and a magnitude for each.
  Self block_element(const uint8_t *tile, uint32_t elements, uint32_t bits, uint32_t i) const {
    uint32_t start = (elements / 16 + 15) / 16 * 16, sign = 1 << (bits - 1);
    uint32_t item = tile[start + i * bits / 8] >> i * bits % 8;
    float scale = __builtin_bit_cast(float, uint32_t(tile[i / 16]) << 23) / (sign / 2);
    return *this << (item & (sign - 1)) * (item & sign ? -scale : scale);
  }

  // Element `i` of the tile or page at `address`.
  Self element(uint32_t address, DataFormat format, uint32_t i, uint32_t elements = 1024) const {
#ifdef TANTO_THREAD // which prints nothing, and may not know where the page is
    return *this;
#endif
    const uint8_t *bytes = reinterpret_cast<const uint8_t *>(address);
    switch (format) {
    case DataFormat::Float32: return *this << reinterpret_cast<const float *>(bytes)[i];
    case DataFormat::Float16_b: return *this << BF16(reinterpret_cast<const uint16_t *>(bytes)[i]);
    case DataFormat::Int32: return *this << reinterpret_cast<const int32_t *>(bytes)[i];
    case DataFormat::UInt32: return *this << reinterpret_cast<const uint32_t *>(bytes)[i];
    case DataFormat::UInt16: return *this << reinterpret_cast<const uint16_t *>(bytes)[i];
    case DataFormat::Int8: return *this << int8_t(bytes[i]);
    case DataFormat::Bfp8_b: return block_element(bytes, elements, 8, i);
    case DataFormat::Bfp4_b: return block_element(bytes, elements, 4, i);
    case DataFormat::Float16: {
      uint32_t half = reinterpret_cast<const uint16_t *>(bytes)[i];
      return *this << __builtin_bit_cast(float, half >> 15 << 31 | (half & 0x7FFF) << 13) *
                          0x1p112f;
    }
    default: return *this << bytes[i];
    }
  }

  Self operator<<(const Slice &slice) const {
    const SliceRange &r = slice.range;
    ASSERT(r.hs > 0 && r.ws > 0 && r.h1 <= 32 && r.w1 <= 32);
    uint32_t face_rows = std::min(slice.height, uint32_t(16));
    for (uint32_t h = r.h0; h < r.h1; h += r.hs) {
      for (uint32_t w = r.w0; w < r.w1; w += r.ws) {
        uint32_t face = h / face_rows * (slice.width / 16) + w / 16;
        uint32_t in_faces = (face * face_rows + h % face_rows) * 16 + w % 16;
        element(slice.address, slice.format, slice.untilized ? in_faces : h * slice.width + w,
                slice.height * slice.width);
        if (w + r.ws < r.w1) *this << " ";
      }
      *this << (slice.ends_rows ? "\n" : h + r.hs < r.h1 ? " " : "");
    }
    return *this;
  }

  // Prints up to the next "{}", takes the style that it asks for, and returns what follows it.
  static const char *next_field(const char *format) {
    for (; *format && (*format != '{' || format[1] == '{'); format++) {
      Printer{} << *format;
      format += (*format == '{' || *format == '}') && format[1] == *format;
    }
    style = {};
    for (int *number = &style.width; *format && *format++ != '}';) {
      if (*format >= '0' && *format <= '9') *number = *number * 10 + *format - '0';
      if (*format == '.') *(number = &style.precision) = 0;
      if (*format == 'x' || *format == 'o') style.integers = *format;
      if (*format == 'f' || *format == 'e') style.floats = *format;
    }
    return format;
  }

  template <typename... Values> ALWI void operator()(const char *format, Values... values) const {
    ((format = next_field(format), *this << values), ...);
    next_field(format);
  }
};
} // namespace _sim

constexpr _sim::Printer DPRINT;
#define DEVICE_PRINT DPRINT

#ifdef COMPILE_FOR_TRISC
#define DPRINT_UNPACK(...) UNPACK(__VA_ARGS__)
#define DPRINT_MATH(...) MATH(__VA_ARGS__)
// The pack thread sees a buffer from its back.
#define DPRINT_PACK(...)                \
  do {                                  \
    _sim::printing_end = TSLICE_WR_PTR; \
    PACK(__VA_ARGS__);                  \
    _sim::printing_end = TSLICE_RD_PTR; \
  } while (0)
#else
#define DPRINT_UNPACK(...)
#define DPRINT_MATH(...)
#define DPRINT_PACK(...)
#endif

#if !defined(COMPILE_FOR_TRISC) && NOC_INDEX == 0
#define DPRINT_DATA0(...) __VA_ARGS__
#else
#define DPRINT_DATA0(...)
#endif
#if !defined(COMPILE_FOR_TRISC) && NOC_INDEX == 1
#define DPRINT_DATA1(...) __VA_ARGS__
#else
#define DPRINT_DATA1(...)
#endif
