// Your own decoder: derive from Decoder or FixedDecoder, and describe it in a Method.
#pragma once

#include "api/library/reader.hpp"
#include "decoders/method.hpp"
#include "decoders/probes.hpp"
