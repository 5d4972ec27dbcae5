// A form's values at one moment.

export type Control = HTMLSelectElement | HTMLInputElement | HTMLTextAreaElement | HTMLOutputElement;

export interface Snapshot {
  /** Changes whenever any named control does. */
  state: string;
  /** The choices and the names of the files, for people. */
  description: string;
}

const fileOf = (control: Control): File | undefined => ('files' in control ? control.files?.[0] : undefined);

/** Two files may have one name. */
const revisionOf = (control: Control) => fileOf(control)?.lastModified ?? control.dataset.revision;

const labelOf = (control: Control) => control.labels?.[0]?.firstChild?.textContent?.trim();

function choiceOf(control: Control): string | undefined {
  if (control instanceof HTMLOutputElement) return control.value;
  return 'selectedOptions' in control ? control.selectedOptions[0]?.text : fileOf(control)?.name;
}

export function snapshotOf(form: HTMLFormElement): Snapshot {
  const controls = [...form.querySelectorAll<Control>('[name]:not(button)')];
  const choices = controls.filter(choiceOf).map((control) => `${labelOf(control)}: ${choiceOf(control)}`);
  const state = JSON.stringify(controls.map((control) => [control.value, revisionOf(control)]));
  return { state, description: choices.join(' · ') };
}
