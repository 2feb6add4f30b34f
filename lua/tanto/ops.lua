-- The op library. Each op is a script over the public API, with its kernels under kernels/.
return {
  tilize_untilize = require "tanto.ops.tilize_untilize",
}
