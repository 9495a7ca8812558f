import pLimit from "p-limit";
import type { Cached } from "../base/cached";
import { Approvals } from "./approvals/approvals";
import { Draft } from "./composer/draft";
import { Outbox } from "./composer/outbox";
import type { Reporter } from "./events";
import { Identity } from "./identity";
import { CatchUp } from "./loading/catchUp";
import { ContextReader } from "./loading/contextReader";
import { Loader } from "./loading/loader";
import { Preloader } from "./loading/preloader";
import { Archive } from "./operations/archive";
import { AutoTitle } from "./operations/autoTitle";
import { Copies } from "./operations/copies";
import { Rewinder } from "./operations/rewind";
import { ContextSources } from "./operations/sources";
import { Committer } from "./review/committer";
import { Findings } from "./review/findings";
import { Plans } from "./review/plans";
import type { Lock, Placement, ThreadServices } from "./services";
import { ThreadSettings } from "./settings";
import { Sampler } from "./side/sampler";
import { SideQuestions } from "./side/sideQuestions";
import { isRunning } from "./state";
import { ThreadStatus } from "./status";
import type { ThreadRecord } from "./store";
import { TranscriptReader } from "./transcript/reader";
import { Timeline } from "./transcript/timeline";
import { TurnNotes } from "./transcript/turnNotes";
import { Background } from "./turns/background";
import { FollowUps } from "./turns/followUps";
import { Goal } from "./turns/goal";
import { GoalControls } from "./turns/goalControls";
import { OneShot } from "./turns/oneShot";
import { PendingUpdates } from "./turns/pendingUpdates";
import { Preparer } from "./turns/prepare";
import { Questions } from "./turns/questions";
import { Queue } from "./turns/queue";
import { Running } from "./turns/running";
import { Sender } from "./turns/sender";
import { Shell } from "./turns/shell";
import { StandaloneTurns } from "./turns/standalone";
import { TurnStarter } from "./turns/starter";
import { Stopper } from "./turns/stopper";
import { Submissions } from "./turns/submissions";
import { Updates } from "./turns/updates";

interface Given extends ThreadServices {
  key: string;
  record: Cached<ThreadRecord>;
  placement: Placement;
  report: Reporter;
  isShown: () => boolean;
}

export type Parts = ReturnType<typeof buildParts>;

/** Builds a thread's parts. Each is handed only parts from the lines above it, so calls between them cannot go round. */
export function buildParts(given: Given) {
  const { key, record, placement, report, isShown, consent } = given;
  const { checkout, moves } = placement;
  const { server, store, folder, account, editor, hooks, liveness, defaults, clock, tasks } = given;
  const files = store.thread(key);
  const lock: Lock = pLimit(1);

  // What the thread has, and what runs in it.
  const settings = new ThreadSettings({ record, checkout, folder, account, editor, defaults });
  const identity = new Identity({ key, record, settings, folder, store });
  const running = new Running(report);
  const followUps = new FollowUps(report);
  const outbox = new Outbox(files, report, tasks);
  const draft = new Draft(files, outbox, tasks);
  const approvals = new Approvals(checkout.root, draft, report);
  const notes = new TurnNotes(files);
  const timeline = new Timeline({
    checkout: { root: checkout.root, moves },
    identity,
    running,
    notes,
    report,
    server,
    clock,
    tasks,
  });
  const context = checkout.context.thread(files);
  const contextReader = new ContextReader({ context, checkout, settings, record, draft });

  // Its life in Codex.
  const ownHooks = given.hookEndpoint.forThread();
  const loader = new Loader({
    ownHooks,
    checkout,
    settings,
    identity,
    contextReader,
    running,
    timeline,
    report,
    server,
    tasks,
  });
  const background = new Background({ loader, running, followUps, timeline, report });
  const goal = new Goal({ record, identity, settings, loader, running, timeline, server, clock, tasks });
  const changes = checkout.changes.thread(
    key,
    {
      turnId: () => running.state.turn?.id ?? "",
      isWorking: () => isRunning(running.state) || running.state.announced.size > 0,
      commands: () => background.listCommands(),
      stop: (itemIds) => background.stop(itemIds),
    },
    checkout.root,
  );

  // A message's way, from its last step to its first.
  const pendingUpdates = new PendingUpdates(running);
  const starter = new TurnStarter({ running, timeline, changes });
  const preparer = new Preparer({
    checkout,
    identity,
    settings,
    consent,
    loader,
    running,
    context,
    changes,
    notes,
    key,
    placement,
    account,
    editor,
    pendingUpdates,
  });
  const questions = new Questions({ settings, context, contextReader, editor });
  const steps = { questions, preparer, starter, loader, running, lock, tasks };
  const standalone = new StandaloneTurns({ ...steps, identity, notes });
  const sender = new Sender({ ...steps, outbox, settings, timeline, context, report });
  const stopper = new Stopper({ loader, running, sender, goal, followUps, background, lock, clock });
  const updates = new Updates({ ...steps, context, changes, outbox, pendingUpdates, stopper, timeline });
  const submissions = new Submissions();
  const queue = new Queue({ outbox, running, sender, starter, stopper, submissions, timeline, lock, tasks });

  // Work ahead of the user, and after an absence.
  const loading = { checkout, placement, loader, contextReader, running, timeline, lock, report, server };
  const preloader = new Preloader({
    ...loading,
    identity,
    context,
    isShown,
    folder,
    account,
    hooks,
    clock,
    tasks,
  });
  const catchUp = new CatchUp({ ...loading, preloader, background, sender });

  // What the facade offers beside turns.
  const conversation = {
    checkout,
    placement,
    loader,
    context,
    contextReader,
    changes,
    timeline,
    draft,
    outbox,
  };
  const rewinder = new Rewinder({ ...conversation, preloader, background, lock });
  const copies = new Copies({
    ...conversation,
    record,
    identity,
    settings,
    notes,
    server,
    store,
    folder,
    tasks,
  });
  const oneShot = new OneShot({ checkout, settings, server, account, tasks });
  const autoTitle = new AutoTitle({ identity, timeline, oneShot, server, defaults, clock, tasks });
  const archive = new Archive({ placement, identity, loader, timeline, background, autoTitle, lock, server });
  const sources = new ContextSources({
    checkout,
    settings,
    context,
    contextReader,
    loader,
    preloader,
    running,
    defaults,
  });
  const sampler = new Sampler({ identity, settings, loader, catchUp, running, outbox });
  const side = new SideQuestions({ sampler, draft, report, tasks });
  const committer = new Committer({ files, checkout, changes, running, timeline, oneShot, report, tasks });
  const findings = new Findings({ files, checkout, settings, queue, report });
  const shell = new Shell({ key, checkout, placement, settings, server, consent, editor });
  const plans = new Plans({ files, checkout, timeline, draft });
  const goalControls = new GoalControls({ goal, queue });
  const transcript = new TranscriptReader({
    checkout,
    timeline,
    notes,
    loader,
    changes,
    findings,
    server,
    account,
  });
  const status = new ThreadStatus({
    key,
    checkout,
    identity,
    settings,
    running,
    loader,
    preloader,
    catchUp,
    contextReader,
    timeline,
    draft,
    outbox,
    sender,
    approvals,
    changes,
    committer,
    side,
    goal,
    followUps,
    isShown,
    liveness,
    waitingIn: given.waitingIn,
  });

  return {
    ...{
      key,
      placement,
      files,
      record,
      lock,
      report,
      folder,
      tasks,
      settings,
      identity,
      running,
      outbox,
      draft,
      approvals,
    },
    ...{
      notes,
      timeline,
      context,
      contextReader,
      ownHooks,
      loader,
      background,
      goal,
      changes,
      starter,
      standalone,
      sender,
    },
    ...{
      followUps,
      stopper,
      updates,
      submissions,
      queue,
      preloader,
      catchUp,
      rewinder,
      copies,
      archive,
      autoTitle,
      sources,
      sampler,
      side,
      committer,
      findings,
      plans,
      goalControls,
      shell,
      transcript,
      status,
    },
  };
}
