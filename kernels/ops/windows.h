// The windows that a convolution or a pool slides over row-major images of pixels by channels.
#pragma once

#define WINDOWS                                                                            \
  uint32 image_height, uint32 image_width, uint32 channels, uint32 window_height,          \
      uint32 window_width, uint32 windows_down, uint32 windows_across, uint32 stride_down, \
      uint32 stride_across, uint32 margin_above, uint32 margin_before
#define PASS_WINDOWS                                                                              \
  image_height, image_width, channels, window_height, window_width, windows_down, windows_across, \
      stride_down, stride_across, margin_above, margin_before

// The image and the corner of the window for a pixel of the result. The corner may lie outside.
#define FIND_WINDOW(pixel)                                                           \
  uint32 window_line = (pixel) / windows_across, image = window_line / windows_down; \
  int32 window_y = window_line % windows_down * stride_down - margin_above;          \
  int32 window_x = (pixel) % windows_across * stride_across - margin_before

// The offset of a pixel of that window.
#define PIXEL(row, column) \
  (((image * image_height + window_y + (row)) * image_width + window_x + (column)) * channels)
