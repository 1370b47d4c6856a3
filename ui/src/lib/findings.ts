import { CircleX, Lightbulb, TriangleAlert } from '@lucide/vue'
import type { Schemas } from '@/api/client'
import { i18n } from '@/i18n'

export type Claim = Schemas['Claim']

export const SIGNS = { info: Lightbulb, warning: TriangleAlert, error: CircleX }
/** The class of a chip. */
export const TONES = { info: '', warning: 'warning', error: 'danger' }

/** A plug-in's rule goes by its name. */
export const ruleTitle = (rule: string) =>
  i18n.global.te(`rules.${rule}`, 'en') ? i18n.global.t(`rules.${rule}`) : rule

/** What made a value goes by the operator's name. */
export const claimTitle = ({ rule, relation, name }: Claim) =>
  (relation === 'made' && name) || ruleTitle(rule)

export const claimsOf = (account: Schemas['Account']) =>
  account.stories.flatMap(({ claims }) => claims)

/** The claims that have a place on a chart of these tags. */
export const marksOn = (accounts: Schemas['Account'][], tags: string[]) =>
  accounts.flatMap(claimsOf).filter(({ tag }) => tag !== null && tags.includes(tag))
