import { useId } from "preact/hooks";
import type { Field, FieldProblems } from "../../src/messages/requests";
import { onKeys } from "../controls/keys";
import { Note } from "../controls/Note";
import { Checkbox } from "../controls/toolkit";
import { useRemembered } from "../controls/useRemembered";
import { WithCode } from "../markdown/UserText";
import type { Values } from "./values";

export const useValues = (formId: string, fields: Field[]) =>
  useRemembered<Values>(formId, () =>
    Object.fromEntries(fields.map(({ id, initial }) => [id, initial ?? []])),
  );

interface InputProps {
  field: Field;
  value: string[];
  problem?: string;
  onChange: (value: string[]) => void;
  onSubmit: () => void;
}

/** Enter goes through the questions, and sends the answers only from the last. */
function onToNextField(input: HTMLElement, submit: () => void): void {
  const fields = input.closest("fieldset")?.parentElement?.querySelectorAll("fieldset") ?? [];
  const later = [...fields].find(
    (each) => input.compareDocumentPosition(each) === Node.DOCUMENT_POSITION_FOLLOWING,
  );
  const control = later?.querySelector<HTMLElement>("input, vscode-checkbox");
  if (control) control.focus();
  else submit();
}

function TextInput({ field, value, problem, onChange, onSubmit }: InputProps) {
  const own = field.options?.some((option) => option.value === value[0]) ? "" : (value[0] ?? "");
  return (
    <input
      {...(field.type === "secret" ? { type: "password" } : { type: "text" })}
      inputMode={field.type === "number" || field.type === "integer" ? "decimal" : undefined}
      aria-label={field.options ? `${field.label} (in your own words)` : field.label}
      placeholder={field.options ? "Or in your own words" : undefined}
      value={own}
      aria-invalid={!!problem}
      onInput={({ currentTarget }) => onChange([currentTarget.value])}
      onKeyDown={onKeys({
        Enter: ({ currentTarget }) => onToNextField(currentTarget as HTMLElement, onSubmit),
      })}
    />
  );
}

function FieldInput(props: InputProps) {
  const { field, value, problem, onChange } = props;
  const name = useId();
  if (field.type === "boolean") {
    return (
      <fieldset>
        <Checkbox
          label={field.label}
          checked={value[0] === "true"}
          onChange={(on) => onChange([String(on)])}
        />
        {field.description && <p class="quiet">{field.description}</p>}
      </fieldset>
    );
  }
  return (
    <fieldset>
      <legend>
        <WithCode text={field.label} />
        {field.required && <span class="quiet"> (required)</span>}
      </legend>
      {field.description && <p class="quiet">{field.description}</p>}
      {field.options?.map((option) =>
        field.type === "many" ? (
          <Checkbox
            label={option.label}
            checked={value.includes(option.value)}
            onChange={(on) =>
              onChange(on ? [...value, option.value] : value.filter((each) => each !== option.value))
            }
          />
        ) : (
          <label class="radio">
            <input
              type="radio"
              name={name}
              checked={value[0] === option.value}
              onChange={() => onChange([option.value])}
            />
            <span>
              <WithCode text={option.label} />{" "}
              {option.description && (
                <span class="quiet explanation">
                  <WithCode text={option.description} />
                </span>
              )}
            </span>
          </label>
        ),
      )}
      {(!field.options || field.open) && <TextInput {...props} />}
      {problem ? (
        <div role="alert">
          <Note icon="error">{problem}</Note>
        </div>
      ) : (
        field.hint && <p class="quiet">{field.hint}</p>
      )}
    </fieldset>
  );
}

export function Fields(props: {
  fields: Field[];
  values: Values;
  problems?: FieldProblems;
  onChange: (values: Values, changed: string) => void;
  onSubmit: () => void;
}) {
  return (
    <>
      {props.fields.map((field) => (
        <FieldInput
          field={field}
          value={props.values[field.id] ?? []}
          onChange={(value) => props.onChange({ ...props.values, [field.id]: value }, field.id)}
          problem={props.problems?.[field.id]}
          onSubmit={props.onSubmit}
        />
      ))}
    </>
  );
}
