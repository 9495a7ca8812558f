let zone: string | undefined;

/** An IANA name. In a remote window the host may be in another zone than the user, whose own only a panel knows. */
export const userZone = (): string => (zone ??= Intl.DateTimeFormat().resolvedOptions().timeZone);

export function setUserZone(name: string): void {
  try {
    zone = new Intl.DateTimeFormat(undefined, { timeZone: name }).resolvedOptions().timeZone;
  } catch {
    // A browser can name a zone that the host does not know, such as Etc/Unknown.
  }
}
