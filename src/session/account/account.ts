import { Emitter } from "vscode-jsonrpc/node";
import { errorMessage } from "../../base/errors";
import type { Log } from "../../base/log";
import type { Model } from "../../messages/models";
import type { SignIn, UsageLimit } from "../../messages/view";
import { type LoginParams, type RateLimits, saysSignInAgain } from "../../protocol/account";
import type { Notification } from "../../protocol/notifications";
import type { Connection } from "../../server/connection";
import type { CodexServer } from "../../server/server";
import { toModel } from "./models";
import { Retry } from "./retry";
import { isMain, UsageLimits } from "./usageLimits";

const REREAD_LIMITS_MS = 60_000;
const REVOKED = "Your sign-in has expired or was revoked. Sign in again.";

/** Who Codex is signed in as, and what that allows. Credentials pass through and are never kept. */
export class Account {
  /** Set while the user has to, or wants to, sign in. */
  signIn: SignIn | undefined;
  label = "";
  models: Model[] = [];
  /** How Codex is signed in, if it is. */
  type: string | undefined;
  private usage = new UsageLimits();
  private limitsReadAt = 0;
  /** The token has been renewed since the limits were last read, so renewing it again would not help. */
  private renewed = false;
  signedOut = false;
  private loginId: string | undefined;
  private connection: Connection | undefined;
  private readonly didSwitch = new Emitter<void>();
  /** The user has signed in or out here. */
  readonly onSwitch = this.didSwitch.event;
  private readonly retry = new Retry();
  private readonly didRecover = new Emitter<Connection>();
  /** The account and the models have been read, after an earlier attempt failed. */
  readonly onRecover = this.didRecover.event;

  constructor(
    private readonly server: CodexServer,
    private readonly changed: () => void,
    private readonly log: Log,
  ) {}

  get limits(): UsageLimit[] {
    return this.usage.view;
  }

  /** Reads the account and the models, and keeps retrying by itself. It rejects only if the models cannot be read. */
  private async refresh(connection: Connection): Promise<void> {
    // Settled separately, because a ChatGPT account is read over the network, while the models can be listed offline.
    const [account, models] = await Promise.allSettled([
      this.readAccount(connection),
      this.readModels(connection),
    ]);
    if (account.status === "fulfilled" && models.status === "fulfilled") {
      if (this.retry.failing) this.didRecover.fire(connection);
      return this.retry.stop();
    }
    if (connection === this.connection) {
      this.retry.later(() => void this.refresh(connection).catch(() => undefined));
    }
    if (account.status === "rejected") {
      const reason = errorMessage(account.reason);
      this.log.warn(`The account could not be read: ${reason}`);
      this.noteComplaint(reason);
    }
    if (models.status === "rejected") throw models.reason;
  }

  /** Reads the models again if an earlier attempt left none. It rejects only without a server. */
  async ensureModels(): Promise<void> {
    if (this.models.length) return;
    await this.refresh((await this.server.connect()).connection).catch(() => undefined);
  }

  linked(connection: Connection): Promise<void> {
    this.connection = connection;
    this.renewed = false;
    return this.refresh(connection);
  }

  unlinked(): void {
    this.connection = undefined;
    this.retry.stop();
    this.abandonSignIn();
  }

  /** Offers sign-in if one of Codex's complaints comes down to a login that it cannot renew. */
  noteComplaint(complaint: string): void {
    if (saysSignInAgain(complaint)) this.setSignedOut(true, REVOKED);
  }

  async observe({ method, params }: Notification): Promise<void> {
    if (method === "account/rateLimits/updated") {
      this.mergeLimits(params.rateLimits);
      // Codex reports only one limit for each response. While that is a model's own, the main one has to be asked for.
      const mainIsStale = !isMain(params.rateLimits) && Date.now() - this.limitsReadAt > REREAD_LIMITS_MS;
      if (mainIsStale && this.type === "chatgpt") {
        await this.readLimits((await this.server.connect()).connection);
      }
    } else if (method === "account/updated") {
      await this.refresh((await this.server.connect()).connection);
    } else if (method === "account/login/completed" && this.loginId && params.loginId === this.loginId) {
      this.loginId = undefined;
      if (!params.success) {
        return this.offerSignIn(params.error ?? "The sign-in did not go through. Try again.");
      }
      this.signedIn();
      this.didSwitch.fire();
    }
  }

  offerSignIn(error?: string): void {
    this.show({ step: "choose", error, optional: !this.signedOut });
  }

  /** Returns the page on which the user goes on, if there is one. */
  async startSignIn(params: LoginParams): Promise<string | undefined> {
    try {
      const { connection } = await this.server.connect();
      const started = await connection.request("account/login/start", params);
      const url = started.authUrl ?? started.verificationUrl;
      this.loginId = started.loginId ?? undefined;
      if (!url) {
        this.signedIn();
        await this.switched(connection);
      } else if (started.userCode) this.show({ step: "deviceCode", url, code: started.userCode });
      else this.show({ step: "browser", url });
      return url ?? undefined;
    } catch (error) {
      const message = errorMessage(error);
      const secret = params.type === "apiKey" && params.apiKey;
      this.offerSignIn(secret ? message.replaceAll(secret, "[key]") : message);
      return undefined;
    }
  }

  async cancelSignIn(): Promise<void> {
    const { loginId } = this;
    this.abandonSignIn();
    if (loginId) await (await this.server.connect()).connection.request("account/login/cancel", { loginId });
  }

  private abandonSignIn(): void {
    this.loginId = undefined;
    if (this.signedOut) this.offerSignIn();
    else this.show(undefined);
  }

  async signOut(): Promise<void> {
    const { connection } = await this.server.connect();
    await connection.request("account/logout", undefined);
    await this.switched(connection);
  }

  private async switched(connection: Connection): Promise<void> {
    this.didSwitch.fire();
    await this.refresh(connection);
  }

  private signedIn(): void {
    this.signedOut = false;
    this.renewed = false;
    this.show(undefined);
  }

  /** Does nothing unless the state changes, so that a background read cannot close a sign-in screen that the user opened. */
  private setSignedOut(signedOut: boolean, reason?: string): void {
    if (signedOut === this.signedOut) return;
    this.signedOut = signedOut;
    if (this.loginId) return;
    if (signedOut) this.offerSignIn(reason);
    else this.show(undefined);
  }

  private show(signIn: SignIn | undefined): void {
    this.signIn = signIn;
    this.changed();
  }

  private async readAccount(connection: Connection, refreshToken = false): Promise<void> {
    const { account, requiresOpenaiAuth } = await connection.request("account/read", { refreshToken });
    this.setSignedOut(requiresOpenaiAuth && !account, this.renewed ? REVOKED : undefined);
    this.type = account?.type;
    const chatgpt = account?.type === "chatgpt";
    this.label = chatgpt
      ? [account.email ?? "ChatGPT", account.planType].filter(Boolean).join(", ")
      : account?.type === "apiKey"
        ? "API key"
        : "";
    if (!chatgpt) this.usage = new UsageLimits();
    this.changed();
    if (!chatgpt) return;

    try {
      await this.readLimits(connection);
    } catch (error) {
      if (this.renewed || !errorMessage(error).includes("401 Unauthorized")) throw error;
      // Codex goes on naming the account of a revoked token until it has tried to renew it.
      this.renewed = true;
      await this.readAccount(connection, true);
    }
  }

  private async readModels(connection: Connection): Promise<void> {
    const { data } = await connection.request("model/list", { limit: 100 });
    this.models = data.map(toModel);
    this.changed();
  }

  private async readLimits(connection: Connection): Promise<void> {
    this.limitsReadAt = Date.now();
    const { rateLimits, rateLimitsByLimitId } = await connection.request(
      "account/rateLimits/read",
      undefined,
    );
    this.renewed = false;
    this.mergeLimits(rateLimits, ...Object.values(rateLimitsByLimitId ?? {}));
  }

  private mergeLimits(...updates: (RateLimits | undefined)[]): void {
    for (const update of updates) if (update) this.usage.merge(update);
    this.changed();
  }
}
