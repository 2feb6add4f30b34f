---@meta

---@class tanto.Counts
---@field details fun(self: tanto.Counts): table Gives the report's lists.
---@field scenery fun(self: tanto.Counts): table Gives the chip's geometry and the timeline.
---@field source fun(self: tanto.Counts, kind: string, path: string): string? Gives a kernel's text.

---@class tanto.Recorder
---@field stop fun(self: tanto.Recorder) Ends the trace.
---@field launches fun(self: tanto.Recorder): table[], integer Gives those kept, and the count of all.
---@field sums fun(self: tanto.Recorder): table<string, integer> Adds up its launches so far.
---@field write_page fun(self: tanto.Recorder, page: string) Writes the page's file.

---@class (partial) tanto.Core
---@field Recorder fun(trace: string?, page: string?): tanto.Recorder Starts to profile every launch.
---@field Remains fun(): tanto.Remains?, string Gives the chip after this state's failure.

---@class tanto.Remains
---@field l1 fun(self: tanto.Remains, core: integer, address: integer, bytes: integer): string Reads L1.
---@field slot fun(self: tanto.Remains, core: integer, slot: integer): string, string Reads DST.
