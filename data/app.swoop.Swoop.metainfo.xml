<?xml version="1.0" encoding="UTF-8"?>
<component type="desktop-application">
  <id>app.swoop.Swoop</id>
  <name>Swoop</name>
  <summary>See where a Cortex-M spends its cycles</summary>
  <metadata_license>CC0-1.0</metadata_license>
  <project_license>GPL-2.0-or-later</project_license>
  <description>
    <p>
      Swoop is a profiler for Arm Cortex-M firmware. Plug in an ST-LINK, a J-Link or a CMSIS-DAP
      probe, choose the ELF and press Record. It samples the program counter while the firmware
      runs, and the firmware needs no change.
    </p>
    <ul>
      <li>A live function table, with annotated source and disassembly</li>
      <li>Flame graphs, a timeline, RTOS threads and interrupt timing</li>
      <li>Sessions that hold their firmware and sources, and open on any machine</li>
      <li>The same work from a terminal or a script</li>
    </ul>
  </description>
  <launchable type="desktop-id">app.swoop.Swoop.desktop</launchable>
  <provides>
    <binary>swoop</binary>
    <binary>swoop-cli</binary>
    <mediatype>application/x-swoop-session</mediatype>
  </provides>
  <supports>
    <control>pointing</control>
    <control>keyboard</control>
  </supports>
  <content_rating type="oars-1.1"/>
</component>
