// The path by which Ronin's programs include the Tanto host API.
#pragma once

#include <tanto.hpp>
