// The whole library, and version().
#pragma once

#include "api/library/locate.hpp"
#include "api/library/method.hpp"
#include "api/library/reader.hpp"
#include "api/library/study.hpp"
#include "api/library/tile.hpp"
#include "core/version.hpp"
