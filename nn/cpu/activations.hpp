#pragma once

#include <cstdint>
#include <cstdlib>
#include <memory>

namespace fewread::nn {

/// Channels are stored in multiples of this, the widest panel of any vector level. The added ones hold zeros.
inline constexpr int kChannelGroup = 32;

constexpr int padded_channels(int channels) { return (channels + kChannelGroup - 1) / kChannelGroup * kChannelGroup; }

/// Aligned floats that are not initialised. Growing loses the contents.
class FloatBuffer {
 public:
  float* reserve(size_t count);
  float* data() { return values_.get(); }
  const float* data() const { return values_.get(); }

 private:
  struct Free {
    void operator()(float* values) const { std::free(values); }
  };

  std::unique_ptr<float, Free> values_;
  size_t capacity_ = 0;
};

/// A batch of feature maps, stored by image, row, column and channel.
class Activations {
 public:
  /// Leaves the values undefined.
  void reshape(int images, int side, int channels) {
    images_ = images;
    side_ = side;
    channels_ = channels;
    values_.reserve(size());
  }

  int images() const { return images_; }
  int side() const { return side_; }
  int channels() const { return channels_; }
  /// Of all the images together.
  int positions() const { return images_ * side_ * side_; }
  size_t stride() const { return padded_channels(channels_); }
  size_t size() const { return positions() * stride(); }

  /// A position's channels.
  float* at(int position) { return values_.data() + position * stride(); }
  const float* at(int position) const { return values_.data() + position * stride(); }
  float* at(int image, int row, int col) { return at((image * side_ + row) * side_ + col); }
  const float* at(int image, int row, int col) const { return at((image * side_ + row) * side_ + col); }

 private:
  int images_ = 0;
  int side_ = 0;
  int channels_ = 0;
  FloatBuffer values_;
};

}  // namespace fewread::nn
