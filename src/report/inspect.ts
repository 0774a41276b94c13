// What a source holds, learnt from its head alone, for a page that lets its reader pick the columns.
import { ColumnChooser } from "./columns/chooser.js";
import { withProperties } from "./columns/properties.js";
import { naming } from "./errors.js";
import { withTable } from "./input/tables.js";
import { Scanner } from "./scanner/scanner.js";
import type { ColumnNames, ReadOptions, Source } from "./types.js";

export interface Inspection {
  format: string;
  /** The source's columns, each as `columns`, `by` and `value` take it. */
  available: string[];
  /** Those that a load would use. A role with no column, or with several that could be it, is left out. */
  columns: ColumnNames;
  /** Whether it is a web log, to which `allRequests` applies. */
  isLog: boolean;
}

/** Fails only if the source cannot be read, or its format is unknown. */
export const inspectSource = (source: Source, options: ReadOptions = {}): Promise<Inspection> =>
  naming(source.name, () =>
    withTable(new Scanner(), source, options, async (table) => {
      const chooser = new ColumnChooser(await withProperties(table), source.name);
      return {
        format: table.format,
        available: chooser.available,
        columns: await chooser.suggest(options.columns),
        isLog: chooser.isLog,
      };
    }),
  );
