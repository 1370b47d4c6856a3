import { api, body } from '@/api/client'
import { column, type Column, type FORMATS } from '@/components/tables/columns'
import { i18n } from '@/i18n'
import { useProfileSettings } from '../settings'
import { useProfileRequest, useProfiles, type JobFacts } from '../useProfiles'

export function useJobSummary() {
  const profiles = useProfiles()
  return useProfileRequest(
    () => profiles.chosen,
    (query, signal) => body(api.GET('/api/job/summary', { params: { query }, signal })),
  )
}

/** The place of one rank's own profile, in the chosen steps or in one. */
export function useRankLink(facts: () => JobFacts) {
  const settings = useProfileSettings()
  return (rank: number, step?: number) =>
    settings.to('overview', {
      job: undefined,
      name: facts().profiles[facts().ranks.indexOf(rank)],
      ...(step === undefined ? {} : { steps: `${step}~${step}` }),
    })
}

export const jobColumn = (key: string, format: keyof typeof FORMATS, more?: Partial<Column>) =>
  column(key, format, { title: i18n.global.t(`jobColumns.${key}`), ...more })
