---@meta tanto.files

---Access to files, under the host's limits. Reading and writing can raise `io` or `denied`.
---@class tanto.Files
---@field read fun(path: string): string Reads a regular file whole.
---@field as_source fun(text: string, path: string): string Drops a byte order mark, or raises `compile` for UTF-16.
---@field write fun(path: string, ...: string) Replaces a file by the strings, or fails and leaves it as it was.
---@field is_taken fun(path: string): boolean Whether writing there would replace anything, even a broken link.
---@field make_folder fun(path: string) Makes a folder in one that exists, unless it is there.
---@field read_source fun(path: string): string? Reads as a compiler does, stock kernels too. It gives nil for a missing or forbidden file.
---@field find_kernel fun(path: string, folder: string?): string, string Searches as a Kernel does, and gives the text and its path.
---@field reading fun(path: string, action: fun(input: tanto.Input): any): any Opens a file or a pipe for as long as the action runs.
---@field write_pieces fun(path: string, pieces: tanto.Pieces, members: { name: string, bytes: integer }[]?, compresses: boolean?) As `write`. With `members` the file is a zip archive, and the pieces are their contents.
---@field parse_json fun(text: tanto.Storage): table Gives false for null. An `io` error has the cause without a path.
local files = {}

---A file or a pipe that is open for reading. The message of an `io` error from these functions has
---the cause, but no path.
---@class tanto.Input
---Returns the input's size, or `bytes` if that is less. It reads no more than that from a pipe.
---@field reach fun(bytes: integer): integer
---@field seek fun(offset: integer)
---@field text fun(bytes: integer): string Reads the next bytes as a string, up to 1 MiB.
---Reads the next bytes as storage. From a pipe, those bytes cannot be read again.
---@field take fun(bytes: integer, into: tanto.Storage?): tanto.Storage
---@field members fun(): tanto.ZipMember[] Reads the directory of a zip archive.
---@field enter fun(member: integer) Goes to the start of a member's content. Reading its last byte tests its CRC.

---@class tanto.ZipMember
---@field name string
---@field bytes integer
---@field packed_bytes integer
---@field method integer
---@field is_encrypted boolean

---Gives the next piece of a file, or nil after the last.
---@alias tanto.Pieces fun(): string|tanto.Storage|nil

return files
