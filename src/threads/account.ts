import { Emitter } from "vscode-jsonrpc/node";
import { errorMessage } from "../base/errors";
import type { Model, SignIn, UsageLimit } from "../messages/view";
import type { LoginParams, RateLimits } from "../protocol/account";
import type { Notification } from "../protocol/notifications";
import type { Connection } from "../server/connection";
import type { CodexServer } from "../server/server";
import { isMain, UsageLimits } from "./usageLimits";

const REREAD_LIMITS_MS = 60_000;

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
  signedOut = false;
  private loginId: string | undefined;
  private readonly didSwitch = new Emitter<void>();
  /** The user has signed in or out here. */
  readonly onSwitch = this.didSwitch.event;

  constructor(
    private readonly server: CodexServer,
    private readonly changed: () => void,
  ) {}

  get limits(): UsageLimit[] {
    return this.usage.view;
  }

  async refresh(connection: Connection): Promise<void> {
    const { account, requiresOpenaiAuth } = await connection.request("account/read", {});
    this.signedOut = requiresOpenaiAuth && !account;
    this.type = account?.type;
    const chatgpt = account?.type === "chatgpt";
    this.label = chatgpt
      ? [account.email ?? "ChatGPT", account.planType].filter(Boolean).join(", ")
      : account?.type === "apiKey"
        ? "API key"
        : "";
    if (!chatgpt) this.usage = new UsageLimits();
    if (!this.loginId) this.abandonSignIn();

    await Promise.all([this.readModels(connection), chatgpt && this.readLimits(connection)]);
    this.changed();
  }

  async observe({ method, params }: Notification): Promise<void> {
    if (method === "account/rateLimits/updated") {
      this.mergeLimits(params.rateLimits);
      // Of the limits that a response carries, Codex passes on only one.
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
      this.show(undefined);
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
      if (!url) await this.switched(connection);
      else if (started.userCode) this.show({ step: "deviceCode", url, code: started.userCode });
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

  abandonSignIn(): void {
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

  private show(signIn: SignIn | undefined): void {
    this.signIn = signIn;
    this.changed();
  }

  private async readModels(connection: Connection): Promise<void> {
    const { data } = await connection.request("model/list", { limit: 100 });
    this.models = data.map((model) => ({
      id: model.model,
      label: model.displayName,
      isDefault: model.isDefault,
      defaultEffort: model.defaultReasoningEffort,
      efforts: model.supportedReasoningEfforts.map(({ reasoningEffort }) => reasoningEffort),
    }));
  }

  private async readLimits(connection: Connection): Promise<void> {
    this.limitsReadAt = Date.now();
    const { rateLimits, rateLimitsByLimitId } = await connection.request(
      "account/rateLimits/read",
      undefined,
    );
    this.mergeLimits(rateLimits, ...Object.values(rateLimitsByLimitId ?? {}));
  }

  private mergeLimits(...updates: (RateLimits | undefined)[]): void {
    for (const update of updates) if (update) this.usage.merge(update);
    this.changed();
  }
}
