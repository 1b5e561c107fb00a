import { countMessages, findCredentials, readLambdaConcurrency } from '../../backend/aws/account.ts';
import { openStack, type OpenedStack } from '../../backend/aws/stack.ts';
import { FORMAT } from '../../backend/format.ts';
import { commandLine, type BackendOptions } from '../../crawls/open-backend.ts';
import { listActiveCrawls } from '../../engine/crawl/crawls.ts';
import { isDataFile } from '../../spider/loader/files.ts';
import { OWN_FOLDER, packageJsonIn } from '../../spider/loader/this-copy.ts';
import { mayRender } from '../../spider/settings/render.ts';
import { codeHashOf } from '../../spider/spider.ts';
import { deployCommand } from '../../util/emulator-wording.ts';
import { counted, formatCount } from '../../util/text/figures.ts';
import { fail, ok, runCheck, warn, type CheckOutcome, type Diagnosis } from './diagnosis.ts';
import { compareVersions } from './machine.ts';
import type { SpiderWithSettings } from './project.ts';

const deployAdvice = (): string => `Run \`${deployCommand()}\`.`;

/** Checks of what lies above this folder, such as the console. */
export type MoreChecks = (stack: OpenedStack, options: BackendOptions) => Promise<Diagnosis[]>;

/** It only reads. The checks that depend on one that failed are left out. */
export async function examineStack(
  options: BackendOptions,
  spiders: SpiderWithSettings[],
  more?: MoreChecks,
): Promise<Diagnosis[]> {
  const findings = await runCheck('credentials', async () => ok(`Found, for ${(await findCredentials()).region}.`));
  if (findings[0]!.status !== 'ok') return findings;

  let opened: OpenedStack | undefined;
  findings.push(
    ...(await runCheck('stack', async () => checkStatus((opened = await openStack(options.stack)), options))),
  );
  if (!opened) return findings;
  const stack = opened;
  try {
    return [
      ...findings,
      ...(await runCheck('version', () => checkVersion(stack))),
      ...(await runCheck('deployed', () => checkSpiders(stack, spiders))),
      ...(await runCheck('crawls', () => checkCrawls(stack, options))),
      ...(await runCheck('quota', () => checkQuota(stack), 'warn')),
      ...(await runCheck('dead-letters', () => checkDeadLetters(stack), 'warn')),
      ...((await more?.(stack, options)) ?? []),
    ];
  } finally {
    await stack.backend.close();
  }
}

function checkStatus({ status, eventSources }: OpenedStack, options: BackendOptions): CheckOutcome {
  const message = `${options.stack} is ${status}.`;
  const redeploy = 'Look at its events in CloudFormation, and deploy it again.';
  if (/FAILED|DELETE/.test(status)) return fail(message, redeploy);
  if (status.includes('ROLLBACK')) return warn(`${message} Its last deployment was undone.`, redeploy);
  if (status.endsWith('IN_PROGRESS')) return warn(message, 'Run this again when the deployment has ended.');
  return ok(
    eventSources ? message : `${message} Its functions are off, so it needs \`${commandLine('work', options)}\`.`,
  );
}

/** A stack of a format that this copy cannot read does not open at all. */
function checkVersion({ version }: OpenedStack): CheckOutcome {
  const own = packageJsonIn(OWN_FOLDER).version;
  if (version === own) return ok(`Dragline ${own} here and in the stack, with stored format ${FORMAT}.`);
  const remedy = compareVersions(version, own) > 0 ? `Install Dragline ${version} here.` : deployAdvice();
  return warn(`This is Dragline ${own}, and the stack runs ${version}.`, remedy);
}

function checkSpiders(stack: OpenedStack, spiders: SpiderWithSettings[]): CheckOutcome | CheckOutcome[] {
  if (!stack.eventSources) return ok('Workers load the spiders themselves.');
  const deployed = stack.spiders;
  const results: CheckOutcome[] = [];
  for (const { spider, file, settings } of spiders) {
    const { name } = spider;
    if (mayRender(settings) && !stack.resources.renderQueueUrl) {
      results.push(
        fail(`${name} renders, and the stack has no render function.`, `Run \`${deployCommand()} -c render=true\`.`),
      );
    }
    if (isDataFile(file)) continue;
    if (!deployed.has(name)) results.push(fail(`${name} is not deployed.`, deployAdvice()));
    else if (deployed.get(name) !== codeHashOf(spider))
      results.push(warn(`${name} differs from the deployed one.`, deployAdvice()));
  }
  const others = [...deployed.keys()].filter((name) => !spiders.some(({ spider }) => spider.name === name));
  if (others.length > 0) {
    const remedy =
      'A deployment from here would remove them. Deploy from the project that has them, if they are wanted.';
    results.push(warn(`These are deployed, and not in this project: ${others.join(', ')}.`, remedy));
  }
  return results.length > 0
    ? results
    : ok(`The stack has ${counted(deployed.size, 'coded spider')}, the same as here.`);
}

async function checkCrawls(
  { backend, spiders, eventSources }: OpenedStack,
  options: BackendOptions,
): Promise<CheckOutcome[]> {
  const open = (await listActiveCrawls(backend.records)).filter(({ finish, deleting }) => !finish && !deleting);
  const orphans = open.filter(
    ({ spider, codeHash, definition }) => eventSources && codeHash !== undefined && !definition && !spiders.has(spider),
  );
  if (orphans.length === 0) return [ok(`The table can be read, and has ${counted(open.length, 'unfinished crawl')}.`)];
  return orphans.map(({ id, spider }) =>
    warn(
      `${id} is unfinished, and its spider ${spider} is not deployed.`,
      `Deploy it, run \`${commandLine(`work ${spider}`, options)}\`, or end the crawl with \`${commandLine(`stop ${id}`, options)}\`.`,
    ),
  );
}

async function checkQuota({ concurrency, eventSources }: OpenedStack): Promise<CheckOutcome> {
  if (!eventSources) return ok('The stack starts no function.');
  const allowed = await readLambdaConcurrency();
  const quota = 'Lambda’s "Concurrent executions" in Service Quotas';
  if (allowed === undefined)
    return warn('Lambda did not tell its quota.', `Check that ${quota} is at least ${concurrency}.`);
  const message = `The stack runs up to ${counted(concurrency, 'function')} at once, and the account allows ${formatCount(allowed)}.`;
  return allowed >= concurrency
    ? ok(message)
    : fail(message, `Raise ${quota}, or deploy with a lower -c maxConcurrency.`);
}

async function checkDeadLetters({ deadLetterQueueUrls }: OpenedStack): Promise<CheckOutcome | CheckOutcome[]> {
  const results: CheckOutcome[] = [];
  for (const url of deadLetterQueueUrls) {
    const messages = await countMessages(url);
    if (messages === 0) continue;
    results.push(
      warn(
        `${counted(messages, 'message')} failed five times. No request is lost, since the keeper sends them again.`,
        `Find the cause in the functions’ logs. Then run \`aws sqs purge-queue --queue-url ${url}\`.`,
      ),
    );
  }
  return results.length > 0 ? results : ok('There are none.');
}
