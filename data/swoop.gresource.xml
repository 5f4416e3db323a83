<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/app/swoop/Swoop">
    <file>style.css</file>
    <file alias="icons/scalable/apps/app.swoop.Swoop.svg">app.swoop.Swoop.svg</file>
  </gresource>
</gresources>
