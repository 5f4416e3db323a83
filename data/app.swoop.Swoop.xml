<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-swoop-session">
    <comment>Swoop session</comment>
    <sub-class-of type="application/vnd.sqlite3"/>
    <icon name="app.swoop.Swoop"/>
    <!-- An SQLite file with Swoop's application id; plain SQLite has priority 50. -->
    <magic priority="60">
      <match type="string" offset="0" value="SQLite format 3">
        <match type="string" offset="68" value="SWOP"/>
      </match>
    </magic>
    <glob pattern="*.swoop"/>
  </mime-type>
</mime-info>
