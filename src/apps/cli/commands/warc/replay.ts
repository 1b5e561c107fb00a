import { looksLikeUrl } from '../../../../crawls/choose-spider.ts';
import { isWarcPath } from '../../../../crawls/export.ts';
import { checkSinks, deploymentGap, stopAndWait } from '../../../../crawls/index.ts';
import { commandLine } from '../../../../crawls/open-backend.ts';
import { startReplay } from '../../../../crawls/replay.ts';
import { readCrawl } from '../../../../engine/crawl/crawls.ts';
import { NO_SNAPSHOT } from '../../../../features/warc/index.ts';
import { deployCommand } from '../../../../util/emulator-wording.ts';
import { DraglineError, UsageError } from '../../../../util/errors.ts';
import { counted } from '../../../../util/text/figures.ts';
import { onCrawl } from '../../open-backend.ts';
import type { StartFlags } from '../../options.ts';
import { readAttendedOutputs, type OutputOptions } from '../../outputs.ts';
import { readRequest } from '../../read-request.ts';
import { say, terminal } from '../../terminal.ts';
import { showResult, watchToEnd } from '../../watch.ts';

export async function replay(name: string, target: string, options: StartFlags & OutputOptions): Promise<void> {
  if (looksLikeUrl(target))
    throw new UsageError('A replay has the crawl’s own seeds. Give it a spider’s name or file.');
  if (options.output?.some(isWarcPath)) {
    throw new UsageError(
      `A replay makes no snapshots. For the crawl’s: ${commandLine(`export ${name} -o x.warc.gz`, options)}`,
    );
  }
  await onCrawl(name, options, async (engine, named, opened) => {
    const original = (named.replayOf && (await readCrawl(engine.backend.records, named.replayOf))) || named;
    const { spec } = await readRequest(target, [], options);
    const outputs = await readAttendedOutputs(options, spec.spider.name);
    const { deployed } = opened;
    if (deploymentGap(spec, deployed)) {
      throw new UsageError(
        `The Lambda runs a replay, and does not have ${spec.spider.name} as it is here. Run \`${deployCommand()}\` first.`,
      );
    }
    if (options.backend === 'aws' && !deployed) {
      say(`This stack’s Lambda is switched off, so the replay needs \`${commandLine('work', options)}\` running.`);
    }
    for (const warning of await checkSinks(engine, spec.spider.name, outputs.sinks)) say(warning);
    const crawl = await startReplay(engine, original, spec, outputs.sinks);
    say(`Replaying ${original.id} as ${crawl.id}`);
    if (!original.finish) say(`${original.id} has not ended, so it has only some of its snapshots.`);
    const ended = await watchToEnd(opened, crawl, spec);
    if (!ended.finish) {
      // No command resumes a replay, which costs little to make again.
      await stopAndWait(opened, crawl.id, terminal);
      throw new DraglineError(`${crawl.id} was interrupted. Run the same command to start again.`);
    }
    const missing = ended.finish.tally[`skipped/${NO_SNAPSHOT}`];
    await showResult(opened, ended, outputs).finally(() => {
      if (missing)
        say(`${counted(missing, 'request')} had no snapshot in ${original.id}. Only a new crawl can fetch more.`);
    });
  });
}
