// Recording a program's kernels and semaphores.
#include "bindings/metalium/host/plan.hpp"

namespace tanto::metalium {
namespace {

namespace fs = std::filesystem;

std::string &chosen_root() {
  static std::string folder;
  return folder;
}

std::string variable(const char *name) {
  const char *value = std::getenv(name);
  return value ? value : "";
}

std::string find_kernel(const std::string &path) {
  std::vector<std::string> folders{".", variable("TT_METAL_KERNEL_PATH"), root_folder()};
  std::istringstream ours(variable("TANTO_KERNEL_PATH"));
  for (std::string folder; std::getline(ours, folder, ':');) folders.push_back(folder);
  folders.push_back(variable("TT_METAL_HOME"));
  std::string tried;
  for (const std::string &folder : folders) {
    if (folder.empty()) continue;
    fs::path file = fs::absolute(folder == "." ? fs::path(path) : fs::path(folder) / path);
    if (fs::exists(file)) return file;
    if (tried.find(file.string() + '\n') == std::string::npos) tried += "  " + file.string() + '\n';
  }
  tried.pop_back();
  if (fs::path(path).is_relative())
    tried += "\nRun the program in the folder that this path is relative to, or set "
             "TT_METAL_KERNEL_PATH to that folder.";
  throw Error(TANTO_IO,
              fmt::format("io: there is no kernel '{}'. These were tried:\n{}", path, tried));
}

tanto_kernel_kind kind_of(const KernelConfig &config) {
  if (std::holds_alternative<EthernetConfig>(config)) throw Unsupported("Ethernet kernels");
  const auto *movement = std::get_if<DataMovementConfig>(&config);
  if (!movement) return TANTO_MATH;
  require(movement->processor <= DataMovementProcessor::RISCV_1,
          "a core's data-movement processors are RISCV_0 and RISCV_1");
  return movement->processor == DataMovementProcessor::RISCV_1 ? TANTO_READER : TANTO_WRITER;
}

// A slip such as {"NAME", {0}} puts a NUL in a define. Metalium throws invalid_argument too.
void check_no_nul(const KernelConfig &config) {
  auto defines = [](const auto &kind) { return &kind.defines; };
  for (const auto &[name, value] : *std::visit(defines, config))
    if ((name + value).find('\0') != std::string::npos)
      throw std::invalid_argument(
          fmt::format("the define {} contains a NUL character", name.c_str()));
}

void check_neighbours(const Kernel &a, const Kernel &b) {
  CoreRangeSet shared = a.cores.intersection(b.cores);
  if (shared.empty()) return;
  require(a.kind != b.kind, "{} and {} would both run on the same processor of the cores {}",
          a.path, b.path, shared);
  const auto *first = std::get_if<DataMovementConfig>(&a.config);
  const auto *second = std::get_if<DataMovementConfig>(&b.config);
  require(!first || !second || first->noc_mode == second->noc_mode,
          "{} and {} share the cores {}, so they need the same noc_mode", a.path, b.path, shared);
}

KernelHandle add_kernel(Plan &plan, Kernel kernel) {
  for (const Kernel &other : plan.kernels) check_neighbours(other, kernel);
  if (!kernel.cores.empty()) {
    constexpr size_t no_chip_is_wider = 256;
    CoreCoord last = kernel.cores.bounding_box().end_coord;
    require(std::max(last.x, last.y) < no_chip_is_wider, "there is no core {}", last.str());
    kernel.args.assign(last.x + 1, std::vector<RuntimeArgsData>(last.y + 1));
  }
  plan.build.reset();
  plan.kernels.push_back(std::move(kernel));
  return plan.kernels.size() - 1;
}

} // namespace

CoreRangeSet set_of(const Cores &cores) {
  if (const auto *core = std::get_if<CoreCoord>(&cores)) return CoreRange(*core);
  if (const auto *range = std::get_if<CoreRange>(&cores)) return *range;
  return std::get<CoreRangeSet>(cores);
}

std::string root_folder() {
  return chosen_root().empty() ? variable("TT_METAL_RUNTIME_ROOT") : chosen_root();
}

} // namespace tanto::metalium

using namespace tanto::metalium;

namespace tt::tt_metal {

Program::Program() : plan_(std::make_unique<Plan>()) {}
Program::Program(Program &&) noexcept = default;
Program &Program::operator=(Program &&) noexcept = default;
Program::~Program() = default;

Plan &Program::plan() const {
  require(plan_ != nullptr, "the program has been moved, perhaps into a workload: take it from "
                            "the workload's get_programs()");
  return *plan_;
}

void SetRootDir(const std::string &folder) { chosen_root() = folder; }

KernelHandle CreateKernel(Program &program, const std::string &path, const Cores &cores,
                          const KernelConfig &config) {
  check_no_nul(config);
  tanto_kernel_kind kind = kind_of(config);
  return add_kernel(program.plan(), {find_kernel(path), {}, set_of(cores), kind, config});
}

KernelHandle CreateKernelFromString(Program &program, const std::string &source, const Cores &cores,
                                    const KernelConfig &config) {
  check_no_nul(config);
  std::string name = fmt::format("kernel_{}_from_string.cpp", program.plan().kernels.size());
  return add_kernel(program.plan(), {name, source, set_of(cores), kind_of(config), config});
}

uint32_t CreateSemaphore(Program &program, const std::variant<CoreRange, CoreRangeSet> &cores,
                         uint32_t value, CoreType type) {
  require_worker(type);
  Plan &plan = program.plan();
  Semaphore semaphore{std::visit([](const CoreRangeSet &set) { return set; }, cores), 0, value};
  require(!semaphore.cores.empty(), "a semaphore needs at least one core");
  auto clashes = [&](const Semaphore &other) {
    return other.id == semaphore.id && other.cores.intersects(semaphore.cores);
  };
  while (std::ranges::any_of(plan.semaphores, clashes)) semaphore.id++;
  uint32_t count = Chip::any()->facts().semaphore_count;
  require(semaphore.id < count, "a core has {} semaphores, and all are taken", count);
  plan.build.reset();
  return plan.semaphores.emplace_back(std::move(semaphore)).id;
}

void AssignGlobalBufferToProgram(const std::shared_ptr<Buffer> &buffer, Program &program) {
  program.plan().kept_for_launch.push_back(buffer);
}

} // namespace tt::tt_metal
