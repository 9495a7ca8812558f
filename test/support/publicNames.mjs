/** One line for each name that a user's settings, keybindings, layout or scripts can depend on. */
export function publicNames({ publisher, name, scripts, activationEvents, contributes }, slashCommands) {
  const { commands, configuration, keybindings, views, viewsContainers } = contributes;
  return [
    `extension ${publisher}.${name}`,
    ...commands.map(({ command }) => `command ${command}`),
    ...Object.entries(configuration.properties).flatMap(([id, { type, items, enum: values = [] }]) => [
      `setting ${id}: ${items ? `${items.type}[]` : type}`,
      ...values.map((value) => `value ${id}: ${value}`),
    ]),
    ...keybindings.map(({ command, key, mac = key }) => `key ${command}: ${key}, on macOS ${mac}`),
    ...slashCommands.map(
      ({ name, command, argument }) => `slash /${name}${argument ? " TEXT" : ""}: ${command}`,
    ),
    ...viewsContainers.activitybar.map(({ id }) => `container ${id}`),
    ...Object.values(views).flatMap((each) => each.map(({ id }) => `view ${id}`)),
    // These name the kinds of tab that the editor restores after an update.
    ...activationEvents.filter((event) => event.includes(":")).map((event) => `tab ${event}`),
    ...Object.keys(scripts).map((script) => `script ${script}`),
  ];
}
