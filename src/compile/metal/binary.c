#include "src/compile/metal/binary.h"

#include <elf.h>
#include <stdlib.h>

#include "sim/rv32/image.h"

static bool holds(const metal_bytes *elf, uint64_t offset, uint64_t size) {
  return offset + size <= elf->size;
}

/* These two return what is wrong, or NULL. */
static const char *read_segment(metal_binary *binary, const metal_bytes *elf,
                                const Elf32_Phdr *segment, metal_shape *shape) {
  if (segment->p_type == PT_TLS) return "has thread-local data";
  if (segment->p_type == PT_NOTE) shape->extra_bytes = segment->p_filesz; /* see layout.ld */
  if (segment->p_type != PT_LOAD || segment->p_memsz == 0) return NULL;
  if (!holds(elf, segment->p_offset, segment->p_filesz) || segment->p_filesz > segment->p_memsz)
    return "is cut short";
  bool is_code = segment->p_vaddr == RV32_CODE_BASE;
  metal_bytes *part = &binary->parts[is_code ? METAL_CODE : METAL_DATA];
  shape->has_large_stack |= segment->p_vaddr == SIM_RAM_BASE + RV32_LARGE_STACK_BYTES;
  uint32_t data_base =
      shape->has_large_stack ? SIM_RAM_BASE + RV32_LARGE_STACK_BYTES : RV32_DATA_BASE;
  if (part->at || (!is_code && segment->p_vaddr != data_base))
    return "has a section outside the kernel's code and data";
  metal_add(part, elf->at + segment->p_offset, segment->p_filesz);
  if (!is_code) shape->zeroed_bytes = segment->p_memsz - segment->p_filesz;
  return NULL;
}

static const char *read_elf(metal_binary *binary, const metal_bytes *elf) {
  Elf32_Ehdr header;
  if (!holds(elf, 0, sizeof header)) return "is cut short";
  memcpy(&header, elf->at, sizeof header);
  if (memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_ident[EI_CLASS] != ELFCLASS32 ||
      header.e_ident[EI_DATA] != ELFDATA2LSB || header.e_type != ET_EXEC ||
      header.e_machine != EM_RISCV || header.e_phentsize != sizeof(Elf32_Phdr))
    return "is not for RV32";
  if (!holds(elf, header.e_phoff, header.e_phnum * sizeof(Elf32_Phdr))) return "is cut short";
  metal_shape shape = {(header.e_entry - RV32_CODE_BASE) / 4};
  for (size_t i = 0; i < header.e_phnum; i++) {
    Elf32_Phdr segment;
    memcpy(&segment, elf->at + header.e_phoff + i * sizeof segment, sizeof segment);
    const char *problem = read_segment(binary, elf, &segment, &shape);
    if (problem) return problem;
  }
  metal_add(&binary->parts[METAL_SHAPE], &shape, sizeof shape);
  return NULL;
}

tanto_status metal_binary_read_elf(metal_binary *binary, const metal_bytes *elf, const char *path) {
  const char *problem = read_elf(binary, elf);
  return problem ? host_fail(TANTO_COMPILE, "the executable of %s %s", path, problem) : TANTO_OK;
}

tanto_status metal_binary_load(const metal_binary *binary, sim_code **code) {
  const metal_bytes *parts = binary->parts;
  for (int part = 0; part < METAL_PARTS; part++) HOST_TRY(metal_check(&parts[part]));
  metal_shape shape;
  if (parts[METAL_SHAPE].size != sizeof shape || parts[METAL_FILES].size == 0)
    return host_fail(TANTO_COMPILE, "a built Metal kernel is incomplete");
  memcpy(&shape, parts[METAL_SHAPE].at, sizeof shape);
  rv32_source source = {
      .code = parts[METAL_CODE].at,
      .instruction_count = parts[METAL_CODE].size / 4,
      .entry = shape.entry,
      .has_large_stack = shape.has_large_stack,
      .data = parts[METAL_DATA].at,
      .data_bytes = parts[METAL_DATA].size,
      .zeroed_bytes = shape.zeroed_bytes,
      .extra_bytes = shape.extra_bytes,
      .lines = parts[METAL_LINES].at,
      .line_count = parts[METAL_LINES].size / sizeof(rv32_line),
      .symbols = parts[METAL_SYMBOLS].size > 0 ? parts[METAL_SYMBOLS].at : NULL,
      .statements = parts[METAL_STATEMENTS].at,
      .statement_count = parts[METAL_STATEMENTS].size / sizeof(rv32_statement),
  };
  const char **files = metal_strings(&parts[METAL_FILES], &source.file_count);
  if (!files) return TANTO_OUT_OF_MEMORY;
  source.files = files;
  tanto_status status = rv32_image_create(&source, code, host_error());
  free(files);
  return status;
}

void metal_binary_free(metal_binary *binary) {
  for (int part = 0; part < METAL_PARTS; part++) metal_free(&binary->parts[part]);
}
