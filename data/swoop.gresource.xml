<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/app/swoop/Swoop">
    <file>style.css</file>
    <file>ui/dialog.ui</file>
    <file>ui/doctor-dialog.ui</file>
    <file>ui/export-dialog.ui</file>
    <file>ui/instruments-dialog.ui</file>
    <file>ui/options-dialog.ui</file>
    <file>ui/preferences-dialog.ui</file>
    <file>ui/reading-dialog.ui</file>
    <file>ui/roots-dialog.ui</file>
    <file>ui/setup.ui</file>
    <file>ui/start-page.ui</file>
    <file>ui/window.ui</file>
    <file alias="icons/scalable/apps/app.swoop.Swoop.svg">app.swoop.Swoop.svg</file>
  </gresource>
  <gresource prefix="/app/swoop/Swoop/icons/scalable/actions">
    <file alias="swoop-callers-symbolic.svg">icons/swoop-callers-symbolic.svg</file>
    <file alias="swoop-compare-symbolic.svg">icons/swoop-compare-symbolic.svg</file>
    <file alias="swoop-console-symbolic.svg">icons/swoop-console-symbolic.svg</file>
    <file alias="swoop-disassembly-symbolic.svg">icons/swoop-disassembly-symbolic.svg</file>
    <file alias="swoop-events-symbolic.svg">icons/swoop-events-symbolic.svg</file>
    <file alias="swoop-fault-symbolic.svg">icons/swoop-fault-symbolic.svg</file>
    <file alias="swoop-flame-symbolic.svg">icons/swoop-flame-symbolic.svg</file>
    <file alias="swoop-functions-symbolic.svg">icons/swoop-functions-symbolic.svg</file>
    <file alias="swoop-hotspots-symbolic.svg">icons/swoop-hotspots-symbolic.svg</file>
    <file alias="swoop-profiler-symbolic.svg">icons/swoop-profiler-symbolic.svg</file>
    <file alias="swoop-source-symbolic.svg">icons/swoop-source-symbolic.svg</file>
    <file alias="swoop-stack-use-symbolic.svg">icons/swoop-stack-use-symbolic.svg</file>
    <file alias="swoop-threads-symbolic.svg">icons/swoop-threads-symbolic.svg</file>
    <file alias="swoop-tiles-symbolic.svg">icons/swoop-tiles-symbolic.svg</file>
    <file alias="swoop-timeline-symbolic.svg">icons/swoop-timeline-symbolic.svg</file>
    <file alias="swoop-variables-symbolic.svg">icons/swoop-variables-symbolic.svg</file>
  </gresource>
</gresources>
