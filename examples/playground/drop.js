// The files of a drop, with those in and below its folders.
import { dataIn } from "../../src/report/input/folders.js";

/** A reader gives a folder's entries a few at a time. */
async function entriesIn(folder) {
  const [reader, entries] = [folder.createReader(), new Map()];
  for (;;) {
    const more = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (more.length === 0) return entries;
    for (const entry of more) entries.set(entry.name, entry);
  }
}

/** Each file is named by its path, since a `name=value` folder is a column. */
async function filesAt(entry, path) {
  if (entry.isFile) {
    const file = await new Promise((resolve, reject) => entry.file(resolve, reject));
    return [new File([file], path)];
  }
  const entries = await entriesIn(entry);
  const names = dataIn(path, [...entries.keys()]);
  return (await Promise.all(names.map((name) => filesAt(entries.get(name), `${path}/${name}`)))).flat();
}

async function filesOf(item) {
  // An item can be asked only while its event lasts.
  const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
  if (!entry?.isDirectory) return file ? [file] : [];
  const files = await filesAt(entry, entry.name).catch((error) => {
    throw error instanceof DOMException ? new Error(`${entry.name}: this folder cannot be read`) : error;
  });
  if (files.length === 0) throw new Error(`${entry.name}: this folder has no files`);
  return files;
}

export const droppedFiles = async ({ items }) => (await Promise.all([...items].map(filesOf))).flat();
