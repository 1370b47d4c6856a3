import { isConflict } from '@/api/client'
import { useRequest } from '@/api/useRequest'
import { i18n } from '@/i18n'
import { useNotices } from './notices'
import { useServer } from './server'

const MAX_ATTEMPTS = 5

/**
 * Settings that the server stores whole, and that other tabs and programs may change too.
 *
 * They are read again whenever the notebook changes, or whatever else `revision` gives.
 */
export function useSavedDocument<Document extends { version: string }>(
  read: (signal?: AbortSignal) => Promise<Document>,
  revision: () => unknown = () => undefined,
) {
  const [server, notices] = [useServer(), useNotices()]
  const { data, error } = useRequest(
    () => server.status && [server.status.notebook_revision, revision()],
    () => [],
    (_, signal) => read(signal),
  )
  let queue: Promise<unknown> = Promise.resolve()

  async function apply(write: (current: Document) => Promise<Document>) {
    for (let attempt = 1; ; attempt++) {
      const before = data.value!
      try {
        const after = (data.value = await write(before))
        if (attempt > 1) notices.show(i18n.global.t('notices.merged'))
        return { before, after }
      } catch (failure) {
        if (!isConflict(failure) || attempt === MAX_ATTEMPTS) throw failure
        data.value = await read()
      }
    }
  }

  /**
   * `write` saves one change to the document that it gets, and expects that document's version.
   * After a conflict it gets the newer document, so that both changes are kept.
   */
  function change(write: (current: Document) => Promise<Document>) {
    const result = queue.then(() => apply(write))
    queue = result.catch(() => {})
    return result
  }

  return { data, error, change }
}
