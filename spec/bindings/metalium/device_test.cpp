// Devices, meshes and queues. The figures are those of a Wormhole n150.
#include <tt-metalium/hal.hpp>

#include "spec/bindings/metalium/rig.hpp"

using namespace distributed;

static void test_the_hal_needs_no_device() {
  CHECK(hal::get_arch() == tt::ARCH::WORMHOLE_B0 && hal::get_arch_name() == "wormhole_b0");
  CHECK(detail::get_platform_architecture_name() == "wormhole_b0");
  CHECK(hal::get_l1_size() == 1464 * 1024 && hal::get_arch_num_circular_buffers() == 32);
  CHECK(hal::get_l1_alignment() == 16 && hal::get_dram_alignment() == 32);
  CHECK(GetNumAvailableDevices() == 1 && GetNumPCIeDevices() == 1 && !IsGalaxyCluster());

  CHECK(!tanto_configure("arch", "blackhole"));
  CHECK(hal::get_dram_alignment() == 64 && Rig().device->arch() == tt::ARCH::BLACKHOLE);
  CHECK(!tanto_configure("arch", "wormhole"));
}

static void test_geometry() {
  Rig rig;
  IDevice &device = *rig.device;
  CHECK(device.id() == 0 && device.num_hw_cqs() == 1 && device.is_mmio_capable());
  CHECK(device.grid_size() == CoreCoord(10, 12));
  CHECK(device.compute_with_storage_grid_size() == CoreCoord(8, 8));
  CHECK(device.logical_grid_size() == CoreCoord(8, 8));
  CHECK(device.worker_core_from_logical_core({7, 2}) == CoreCoord(25, 20));
  CHECK(device.worker_cores_from_logical_cores({{0, 0}, {1, 0}}).at(1) == CoreCoord(19, 18));
  CHECK(device.virtual_core_from_logical_core({0, 1}, tt::CoreType::WORKER) == CoreCoord(18, 19));
  CHECK_THROWS("(8,0)", device.worker_core_from_logical_core({8, 0}));
  CHECK_THROWS("unsupported", device.virtual_core_from_logical_core({0, 0}, tt::CoreType::ETH));
  CHECK(device.get_active_ethernet_cores().empty() && device.get_inactive_ethernet_cores().empty());

  CHECK(device.num_dram_channels() == 12 && device.dram_grid_size() == CoreCoord(12, 1));
  CHECK(device.dram_size_per_channel() == 1U << 30 && device.l1_size_per_core() == 1464 * 1024);
  CHECK(device.logical_core_from_dram_channel(5) == CoreCoord(5, 0));
  CHECK(device.dram_channel_from_logical_core({5, 0}) == 5);
  size_t column = device.virtual_core_from_logical_core({0, 0}, tt::CoreType::DRAM).x;
  CHECK(column == 0 || column == 5);
  CHECK_THROWS("12 DRAM channels", device.logical_core_from_dram_channel(12));
}

static void test_allocator() {
  Rig rig;
  Allocator &allocator = *rig.device->allocator();
  CHECK(allocator.get_num_banks(BufferType::DRAM) == 12);
  CHECK(allocator.get_num_banks(BufferType::L1) == 64);
  CHECK(allocator.get_alignment(BufferType::DRAM) == 32);
  std::set<CoreCoord> cores;
  for (uint32_t bank = 0; bank < 64; bank++) {
    CoreCoord core = allocator.get_logical_core_from_bank_id(bank);
    CHECK(allocator.get_bank_ids_from_logical_core(BufferType::L1, core) == Words{bank});
    cores.insert(core);
  }
  CHECK(cores.size() == 64);
  CHECK(allocator.get_bank_ids_from_logical_core(BufferType::DRAM, {3, 0}) == Words{3});
  CHECK_THROWS("no bank", allocator.get_bank_ids_from_logical_core(BufferType::L1, {8, 8}));

  DeviceAddr base = allocator.get_base_allocator_addr(HalMemType::L1);
  CHECK(base + allocator.get_bank_size(BufferType::L1) == allocator.get_worker_l1_size());
  CHECK(rig.device->get_dev_addr({18, 18}, HalL1MemAddrType::DEFAULT_UNRESERVED) == base);
  CHECK(rig.device->get_dev_size({18, 18}, HalL1MemAddrType::DEFAULT_UNRESERVED) ==
        hal::get_max_worker_l1_unreserved_size());
  CHECK(rig.device->get_dev_size({18, 18}, HalL1MemAddrType::BASE) == hal::get_l1_size());

  CHECK(!rig.device->lowest_occupied_compute_l1_address());
  auto buffer = rig.buffer(BufferType::L1, 65, 64);
  CHECK(rig.device->lowest_occupied_compute_l1_address() == hal::get_l1_size() - 128);
  CHECK(allocator.get_allocated_buffers() == std::unordered_set{buffer.get()});
  allocator.deallocate_buffers();
  CHECK(!buffer->is_allocated() && !rig.device->lowest_occupied_compute_l1_address());
}

static void test_opening_and_closing() {
  IDevice *device = CreateDevice(0, 2);
  CHECK(device->is_initialized() && device->get_mesh_device()->mesh_command_queue(1).id() == 1);
  CHECK_THROWS("already open", MeshDevice::create_unit_mesh(0));
  auto buffer = CreateBuffer(BufferConfig{device, 64, 64, BufferType::DRAM});
  CHECK(CloseDevice(device) && !device->is_initialized());
  CHECK_THROWS("closed", contents(buffer));

  auto devices = detail::CreateDevices({0});
  CHECK_THROWS("closed", contents(buffer));
  CHECK(!device->is_initialized());
  detail::CloseDevices(devices);
  auto orphan =
      Rig().buffer(BufferType::L1, 1, 32, BufferDistributionSpec(Shape{1}, Shape{1}, {{0, 0}}));
  std::array<uint8_t, 32> shard{};
  CHECK(!orphan->is_allocated());
  CHECK_THROWS("closed", orphan->device());
  CHECK_THROWS("closed", detail::ReadShard(*orphan, shard.data(), 0));
  CHECK(MeshDevice::create_unit_meshes({0}).at(0)->is_initialized());
  CHECK(MeshDevice::create(MeshDeviceConfig(MeshShape(1)))->shape() == MeshShape(1));

  CHECK_THROWS("unsupported", CreateDevice(1));
  CHECK_THROWS("unsupported", detail::CreateDevices({0, 1}));
  CHECK_THROWS("meshes of 8 chips", MeshDevice::create(MeshDeviceConfig(MeshShape(2, 4))));
  CHECK_THROWS("remapped", CreateDevice(0, 1, 0, 0, {}, {1, 0}));
  CHECK_THROWS("worker_l1_size", CreateDevice(0, 1, 0, 0, {DispatchCoreType::ETH}, {}, 4096));
  CHECK_THROWS("1 or 2", CreateDevice(0, 3));
}

static void test_a_mesh_is_its_own_chip() {
  Rig rig;
  MeshDevice &mesh = *rig.mesh;
  CHECK(mesh.shape() == MeshShape(1, 1) && mesh.num_devices() == 1);
  CHECK(mesh.num_rows() == 1 && mesh.num_cols() == 1 && mesh.get_device_ids() == std::vector{0});
  CHECK(mesh.get_devices() == std::vector{rig.device} && mesh.impl().get_device(0) == rig.device);
  CHECK(mesh.get_device(0, 0) == rig.device && mesh.is_local(MeshCoordinate(0, 0)));
  CHECK_THROWS("no device at", mesh.get_device(0, 1));
  CHECK_THROWS("no device 1", mesh.get_device(1));
  CHECK_THROWS("no command queue 1", mesh.mesh_command_queue(1));

  MeshEvent first = rig.queue.enqueue_record_event();
  MeshEvent second = rig.queue.enqueue_record_event_to_host();
  CHECK(first.id() < second.id() && first.device() == &mesh && first.mesh_cq_id() == 0);
  CHECK(first.device_range() == MeshCoordinateRange(mesh.shape()) && EventQuery(second));
  rig.queue.enqueue_wait_for_event(first);
  mesh.close();
  CHECK_THROWS("closed", Finish(rig.queue));
  CHECK_THROWS("closed", Synchronize(&mesh, std::nullopt));
  CHECK_THROWS("closed", EventSynchronize(first));
}

static void test_coordinates() {
  MeshCoordinateRange range(MeshCoordinate(1, 2), MeshCoordinate(2, 4));
  CHECK(range.dims() == 2 && range.shape() == MeshShape(2, 3) && range.end_coord()[-1] == 4);
  std::string order;
  for (const MeshCoordinate &coord : range) order += fmt::format("{}{} ", coord[0], coord[1]);
  CHECK(order == "12 13 14 22 23 24 ");
  CHECK(range.contains(MeshCoordinate(2, 2)) && !range.contains(MeshCoordinate(0, 3)));
  CHECK(MeshCoordinateRange(MeshShape(3, 5)).contains(range));
  CHECK(!MeshCoordinateRange(MeshShape(3, 4)).contains(range));
  CHECK(MeshCoordinate::zero_coordinate(3) == MeshCoordinate(0, 0, 0));
  CHECK_THROWS("[0, 1]", MeshCoordinateRange(MeshCoordinate(1, 0), MeshCoordinate(0, 1)));
}

extern "C" int device_test() {
  test_the_hal_needs_no_device();
  test_geometry();
  test_allocator();
  test_opening_and_closing();
  test_a_mesh_is_its_own_chip();
  test_coordinates();
  return 0;
}
