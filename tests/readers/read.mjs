// Prints as JSON what another project's reader makes of an export: read.mjs MODULES FORMAT FILE
import fs from 'node:fs';
import zlib from 'node:zlib';
import {createRequire} from 'node:module';

const [modules, format, path] = process.argv.slice(2);

function pprof() {
  const {Profile} = createRequire(`${modules}/`)('pprof-format');
  const profile = Profile.decode(zlib.gunzipSync(fs.readFileSync(path)));
  const text = index => profile.stringTable.strings[Number(index)];
  const byId = list => new Map(list.map(item => [Number(item.id), item]));
  const locations = byId(profile.location), functions = byId(profile.function);
  const frame = line => {
    const {name, filename} = functions.get(Number(line.functionId));
    return [text(name), text(filename), Number(line.line)];
  };
  return {
    types: profile.sampleType.map(type => `${text(type.type)}/${text(type.unit)}`),
    duration: Number(profile.durationNanos),
    samples: profile.sample.map(sample => ({
      frames: sample.locationId.flatMap(id => locations.get(Number(id)).line.map(frame)),
      values: sample.value.map(Number),
      labels: Object.fromEntries(sample.label.map(label => [text(label.key), text(label.str)])),
    })),
  };
}

// Chrome DevTools' parser, which pairs B with E and nests the slices of each track.
async function trace() {
  const {analyzeTrace} = await import(`${modules}/@paulirish/trace_engine/analyze-trace.mjs`);
  const {data} = (await analyzeTrace(path)).parsedTrace;
  const slices = [];
  const walk = (track, node, callers) => {
    const {name, ph, ts, dur} = node.entry;
    if (ph === 'X')
      slices.push({track, stack: [...callers, name], ts, dur, own: node.selfTime});
    for (const child of node.children)
      walk(track, child, [...callers, name]);
  };
  for (const {threads} of data.Renderer.processes.values())
    for (const thread of threads.values())
      for (const root of thread.tree?.roots ?? [])
        walk(thread.name, root, []);
  return slices;
}

console.log(JSON.stringify(await {pprof, trace}[format]()));
