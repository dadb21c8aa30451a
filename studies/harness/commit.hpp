#pragma once

namespace fewread::studies {

/// The commit that this build is from, with "-modified" if its sources differed; "unknown" outside a git checkout.
const char* commit();

}  // namespace fewread::studies
