import { body } from '@/api/client'
import { download } from '@/lib/download'
import { useNotices } from './notices'

/** Gives a function that saves a route's CSV answer as a file, or shows why it cannot. */
export function useCsvDownload() {
  const notices = useNotices()
  return (answer: Parameters<typeof body<Blob>>[0], title: string) =>
    notices.attempt(async () => download(await body(answer), title, 'csv'))
}
