/* What a read or a write does, once its turn has come. */
#pragma once

#include "src/launch/request.h"

tanto_status host_transfer_run(tanto_request *request, sim_error *error);
