import { defineStore } from 'pinia'
import { api, body, type Schemas } from '@/api/client'
import { i18n } from '@/i18n'
import { useNotices } from './notices'
import { useServer } from './server'
import { useUndo } from './undo'
import { useSavedDocument } from './useSavedDocument'

type Settings = Schemas['DoctorSettings']
type Choices = Required<Omit<Schemas['DoctorChoices'], 'expected_version'>>

const NO_CHOICES: Choices = { off: [], limits: {}, tags: {}, golden: '' }

/** What differs from the defaults. */
function choicesOf({ rules, tags, golden }: Settings): Choices {
  const limits = rules.flatMap((rule) =>
    rule.limits
      .filter((limit) => limit.value !== limit.default)
      .map((limit) => [`${rule.name}.${limit.name}`, limit.value]),
  )
  const off = rules.filter((rule) => !rule.is_on).map((rule) => rule.name)
  return { off, limits: Object.fromEntries(limits), tags, golden }
}

/** The doctor's settings for the base folder. Each change is saved at once. */
export const useDoctorSettings = defineStore('doctorSettings', () => {
  const [server, notices, undo] = [useServer(), useNotices(), useUndo()]
  const { data, error, change } = useSavedDocument(
    (signal) => body(api.GET('/api/doctor/settings', { signal })),
    () => server.status?.dump_revision,
  )

  /** Gives the choices as they were before. */
  async function save(changed: (choices: Choices) => Partial<Choices>) {
    const { before } = await change((current) => {
      const choices = choicesOf(current)
      const request = { ...choices, ...changed(choices), expected_version: current.version }
      return body(api.POST('/api/doctor/save', { body: request }))
    })
    return choicesOf(before)
  }

  /** Sets a role's tag or a limit. No value goes back to the default. */
  function setEntry(part: 'tags' | 'limits', name: string, value?: string | number) {
    const saveEntry = (entry?: string | number) =>
      save((choices) => ({ [part]: { ...choices[part], [name]: entry } }))
    return undo.perform(i18n.global.t('undo.setting', [name]), async () => {
      const old = (await saveEntry(value))[part][name]
      return old === undefined || old === value ? undefined : () => saveEntry(old)
    })
  }

  const setGolden = (golden: string) =>
    undo.perform(i18n.global.t('undo.setting', ['golden']), async () => {
      const { golden: old } = await save(() => ({ golden }))
      return old ? () => save(() => ({ golden: old })) : undefined
    })

  const switchRule = (rule: string, isOn: boolean) =>
    notices.attempt(() =>
      save(({ off }) => ({ off: isOn ? off.filter((other) => other !== rule) : [...off, rule] })),
    )

  const reset = () =>
    undo.perform(i18n.global.t('undo.doctorReset'), async () => {
      const old = await save(() => NO_CHOICES)
      return () =>
        save((later) => ({
          off: [...old.off, ...later.off],
          limits: { ...old.limits, ...later.limits },
          tags: { ...old.tags, ...later.tags },
          golden: later.golden || old.golden,
        }))
    })

  return { data, error, setEntry, setGolden, switchRule, reset }
})
