-- The page's CSS.
return [==[
* { box-sizing: border-box; }
[hidden] { display: none !important; }
body { margin: 0 auto; padding: 16px 24px; max-width: 1500px; background: #f6f7f9; color: #1c2430;
  font: 14px/1.4 system-ui, sans-serif; }
header, h2 { display: flex; flex-wrap: wrap; align-items: center; gap: 10px; }
h1 { margin: 0; font-size: 20px; }
h2 { margin: 0 0 8px; font-size: 15px; overflow-wrap: anywhere; }
h2 label, .note { font-size: 12px; font-weight: normal; color: #566070; }
p.note { margin: 6px 0 0; min-height: 17px; }
button, select { font: inherit; font-weight: normal; font-size: 13px; }
section, #totals div, #verdict { background: #fff; border: 1px solid #dde1e7; border-radius: 6px; }
section { padding: 12px; margin-bottom: 12px; min-width: 0; }
#verdict { margin: 12px 0; padding: 10px 12px; border-left: 4px solid #d55e00; }
#totals { display: flex; flex-wrap: wrap; gap: 12px; margin: 0 0 12px; }
#totals div { flex: 1 1 120px; padding: 8px 12px; }
dt { font-size: 12px; color: #566070; }
dd { margin: 0; font-size: 18px; font-weight: 600; }
.pair { display: grid; grid-template-columns: minmax(0, 2fr) minmax(0, 3fr); gap: 0 12px; }
@media (max-width: 900px) { .pair { grid-template-columns: minmax(0, 1fr); } }
#chip { display: block; width: 100%; max-height: 560px; font-size: 10px; }
#chip text { text-anchor: middle; pointer-events: none; }
#chip .core { cursor: pointer; }
#scale { display: inline-block; padding: 0 6px; word-spacing: 50px; color: #1c2430;
  background: linear-gradient(to right, hsl(55 95% 88%), hsl(28 90% 66%), hsl(0 85% 58%)); }
#tracks { max-height: 420px; overflow-y: auto; }
#timeline { display: block; width: 100%; cursor: grab; touch-action: pan-y; }
#l1-map { position: relative; height: 30px; margin-bottom: 8px; background: #eceff3; }
#l1-map div { position: absolute; top: 0; bottom: 0; min-width: 2px; border-right: 1px solid #fff; }
table { width: 100%; border-collapse: collapse; font-size: 13px; }
th { text-align: left; font-weight: normal; font-size: 12px; color: #566070; }
th, td { padding: 0 8px 0 0; }
.swatch { display: inline-block; width: 10px; height: 10px; margin-right: 6px; }
.listing { max-height: 640px; overflow: auto; }
.listing td { font: 12px/1.5 ui-monospace, monospace; white-space: pre; tab-size: 4; }
.listing .time { width: 96px; min-width: 96px; text-align: right; }
.listing .number { width: 40px; text-align: right; color: #6b7482; }
pre { margin: 0; white-space: pre-wrap; }
]==]
