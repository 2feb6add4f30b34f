---@meta
-- The C side of tanto.debug. All but attach, tapped and spare_device need a stop.

---@class tanto.Debugger
---@field attach fun(self: tanto.Debugger, handler: (fun(reason: string): string)?) Takes this state's launches, or with nil lets them go.
---@field chip fun(self: tanto.Debugger): integer, integer, integer Gives the workers across and down, and the bytes of L1.
---@field lines fun(self: tanto.Debugger, cores: integer[]): string Gives the files and lines that have code on those cores.
---@field set fun(self: tanto.Debugger, lines: any[], addresses: integer[], cores: integer[], nan: boolean?, findings: boolean?) Says where to stop.
---@field tap fun(self: tanto.Debugger, pipes: integer[]) Chooses cores and buffers.
---@field tapped fun(self: tanto.Debugger): string?, integer, integer Takes some pages, with their core and index.
---@field message fun(self: tanto.Debugger): string Gives what a watch has seen.
---@field focus fun(self: tanto.Debugger, core: integer?, kind: string?): integer, string, boolean Chooses a kernel.
---@field frames fun(self: tanto.Debugger): string Gives that kernel's dump.
---@field symbols fun(self: tanto.Debugger): string Gives its compiler's text.
---@field remains fun(self: tanto.Debugger, core: integer?, with_memory: boolean?): tanto.Remains, string Copies a core, or all.
---@field source fun(self: tanto.Debugger, path: string): string Gives a kernel's text.
---@field spare_device fun(self: tanto.Debugger): tanto.Device? Opens a private device.

---@class (partial) tanto.Core
---@field Debugger fun(can_stop: boolean, tap_bytes: integer, takes_ctrl_c: boolean): tanto.Debugger Makes one that is not yet attached.
