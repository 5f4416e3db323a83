ui_sources = files(
  'main.c', 'renderer.c',
  'dialogs/dialog.c', 'dialogs/doctor-dialog.c', 'dialogs/export-dialog.c',
  'dialogs/options-dialog.c', 'dialogs/preferences-dialog.c', 'dialogs/reading-dialog.c',
  'dialogs/roots-dialog.c',
  'document/baseline-model.c', 'document/document.c', 'document/hand-over.c', 'document/history.c',
  'document/idle-actions.c', 'document/options-model.c', 'document/panel-query.c',
  'document/preferences.c', 'document/query-queue.c', 'document/snapshot.c', 'document/wording.c',
  'panels/compare-panel.c', 'panels/compare-view.c', 'panels/console-panel.c',
  'panels/compare-runs.c', 'panels/panels.c',
  'panels/code/code-view.c', 'panels/code/editor.c', 'panels/code/find-bar.c',
  'panels/code/heat-gutter.c', 'panels/code/heat-strip.c', 'panels/code/listing-page.c',
  'panels/code/source-notice.c', 'panels/code/source-page.c',
  'panels/events/deadline-entry.c', 'panels/events/event-detail.c', 'panels/events/events-panel.c',
  'panels/events/histogram-bars.c', 'panels/events/histogram.c',
  'panels/functions/function-table.c', 'panels/functions/line-texts.c',
  'panels/functions/profiler.c', 'panels/functions/rank-view.c', 'panels/functions/ranking.c',
  'panels/functions/stats-bar.c', 'panels/functions/table-cells.c',
  'panels/functions/table-export.c',
  'panels/stacks/call-step.c', 'panels/stacks/callers-panel.c', 'panels/stacks/flame-panel.c',
  'panels/stacks/flame-view.c',
  'panels/timeline/timeline-input.c', 'panels/timeline/timeline-paint.c',
  'panels/timeline/timeline-panel.c', 'panels/timeline/timeline-point.c',
  'panels/timeline/timeline-ruler.c',
  'start/image-list.c', 'start/option-rows.c', 'start/setup.c', 'start/start-page.c',
  'tiles/tile.c', 'tiles/tiles-actions.c', 'tiles/tiles-drag.c', 'tiles/tiles-geometry.c',
  'tiles/tiles-home.c', 'tiles/tiles.c', 'tiles/tiling-file.c', 'tiles/tiling.c',
  'widgets/choosers.c', 'widgets/index-model.c', 'widgets/menu-names.c',
  'widgets/paint.c', 'widgets/panel-parts.c', 'widgets/share-bar.c', 'widgets/shortcuts.c',
  'widgets/text-table.c', 'widgets/widgets.c',
  'window/banners.c', 'window/filter-bar.c', 'window/rate-button.c', 'window/shortcuts-window.c',
  'window/thread-chips.c', 'window/window-actions.c', 'window/window-files.c',
  'window/window-header.c', 'window/window-recording.c', 'window/window.c',
) + [ui_resources, ui_schema]

pkgdatadir_arg = '-DSWOOP_PKGDATADIR="@0@"'.format(get_option('prefix') / pkgdatadir)

# Newer libraries must not warn of what they have deprecated since the oldest supported ones.
ui_dep = declare_dependency(
  compile_args: [
    '-DGDK_VERSION_MIN_REQUIRED=GDK_VERSION_4_8',
    '-DADW_VERSION_MIN_REQUIRED=ADW_VERSION_1_2',
    pkgdatadir_arg,
  ],
  dependencies: [
    capture_dep,
    export_dep,
    dependency('gtk4', version: '>= 4.8'),
    dependency('libadwaita-1', version: '>= 1.2'),
    dependency('gtksourceview-5'),
    dependency('epoxy'),
  ],
)
