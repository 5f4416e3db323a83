<?xml version="1.0" encoding="UTF-8"?>
<schemalist>
  <enum id="app.swoop.Swoop.ColorScheme">
    <value nick="default" value="0"/>
    <value nick="force-light" value="1"/>
    <value nick="force-dark" value="2"/>
  </enum>
  <schema id="app.swoop.Swoop" path="/app/swoop/Swoop/">
    <key name="color-scheme" enum="app.swoop.Swoop.ColorScheme"><default>'default'</default></key>
    <key name="editor" type="s">
      <default>''</default>
      <summary>The command that opens {file} at {line}</summary>
    </key>
    <key name="size" type="(ii)"><default>(1440, 880)</default></key>
    <key name="maximized" type="b"><default>false</default></key>
    <key name="layout-project" type="s">
      <default>''</default>
      <summary>The firmware that the source tabs in layout.json belong to</summary>
    </key>
  </schema>
</schemalist>
