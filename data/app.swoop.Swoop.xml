<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-swoop-session">
    <comment>Swoop session</comment>
    <sub-class-of type="application/vnd.sqlite3"/>
    <icon name="app.swoop.Swoop"/>
    <glob pattern="*.swoop"/>
  </mime-type>
</mime-info>
