//! A disk that fails at a chosen step, for the real binary and with no hook in it.
//!
//! The command runs under a seccomp filter that hands each call that changes a file to this process,
//! which lets it through, fails it or kills the command. Unlike `strace -e inject`, that counts the
//! calls of all threads together, and so reaches each of Tantivy's.

use std::collections::HashMap;
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};
use std::process::Command;
use std::sync::mpsc;
use std::{io, mem, thread};

use libc::c_long;

use crate::harness::Ran;

const WRITES: [c_long; 3] = [libc::SYS_write, libc::SYS_writev, libc::SYS_pwrite64];
const DELETES: &[c_long] = &[
    libc::SYS_unlinkat,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_unlink,
];
const OTHERS: &[c_long] = &[
    libc::SYS_fsync,
    libc::SYS_fdatasync,
    libc::SYS_ftruncate,
    libc::SYS_openat,
    libc::SYS_mkdirat,
    libc::SYS_renameat2,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_renameat,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_rename,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_mkdir,
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// The process dies before the step.
    Kill,
    /// The step fails, and the next ones do not.
    Hiccup,
    /// From the step on, files can only be deleted.
    Full,
}

/// Runs `command` with a fault at a step, counted from 0, and returns also how many steps it took.
/// A step makes, syncs, cuts, renames or deletes a file, or is a thread's run of writes to one.
pub fn run(command: Command, fault: Fault, at: usize) -> (Ran, usize) {
    let (sender, listener) = mpsc::channel();
    // The filter is one thread's, and only what that thread starts inherits it.
    let running = thread::spawn(move || {
        sender.send(install_filter()).unwrap();
        Ran::of(command)
    });
    let listener = listener.recv().unwrap();
    let (mut steps, mut latest) = (0, HashMap::new());
    while let Some(call) = receive(&listener) {
        let (number, [file, _, flags, ..]) = (c_long::from(call.data.nr), call.data.args);
        let is_write = WRITES.contains(&number);
        let opens = number == libc::SYS_openat && flags as i32 & libc::O_CREAT == 0;
        let harmless = opens || is_write && file <= 2;
        let is_step = !harmless
            && (latest.insert(call.pid, (number, file)) != Some((number, file)) || !is_write);
        steps += usize::from(is_step);
        let error = match fault {
            _ if harmless || steps <= at => 0,
            // SAFETY: the child is waiting for this answer, so the id is still its own.
            Fault::Kill if is_step && steps == at + 1 => unsafe {
                libc::kill(call.pid as i32, libc::SIGKILL)
            },
            Fault::Hiccup if is_step && steps == at + 1 => libc::EIO,
            Fault::Full if !DELETES.contains(&number) && number != libc::SYS_openat => libc::ENOSPC,
            Fault::Full if is_step && steps == at + 1 => libc::ENOSPC,
            _ => 0,
        };
        let flags = if error == 0 { libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32 } else { 0 };
        let answer = libc::seccomp_notif_resp { id: call.id, val: 0, error: -error, flags };
        // SAFETY: the request takes this type. It fails harmlessly if the caller has died.
        unsafe { libc::ioctl(listener.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_SEND, &answer) };
    }
    (running.join().unwrap(), steps)
}

/// Returns where the calls can be received.
fn install_filter() -> OwnedFd {
    use libc::{BPF_ABS, BPF_JEQ, BPF_JMP, BPF_LD, BPF_RET, BPF_W};
    let instruction = |code: u32, k, jf| libc::sock_filter { code: code as u16, jt: 0, jf, k };
    let mut filter = vec![instruction(BPF_LD | BPF_W | BPF_ABS, 0, 0)];
    for &number in WRITES.iter().chain(DELETES).chain(OTHERS) {
        filter.push(instruction(BPF_JMP | BPF_JEQ, number as u32, 1));
        filter.push(instruction(BPF_RET, libc::SECCOMP_RET_USER_NOTIF, 0));
    }
    filter.push(instruction(BPF_RET, libc::SECCOMP_RET_ALLOW, 0));
    let program = libc::sock_fprog { len: filter.len() as u16, filter: filter.as_mut_ptr() };
    let (mode, flag) = (libc::SECCOMP_SET_MODE_FILTER, libc::SECCOMP_FILTER_FLAG_NEW_LISTENER);
    // SAFETY: both calls act on this thread alone, and the second returns a new descriptor.
    unsafe {
        libc::prctl(libc::PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
        let listener = libc::syscall(libc::SYS_seccomp, mode, flag, &program);
        assert!(listener >= 0, "no seccomp listener: {}", io::Error::last_os_error());
        OwnedFd::from_raw_fd(listener as i32)
    }
}

/// The next call, or none when all who had the filter have ended.
fn receive(listener: &OwnedFd) -> Option<libc::seccomp_notif> {
    loop {
        let mut ready = libc::pollfd { fd: listener.as_raw_fd(), events: libc::POLLIN, revents: 0 };
        // SAFETY: each request takes the type that it is given, for which zeros are a value.
        unsafe {
            let mut call: libc::seccomp_notif = mem::zeroed();
            libc::poll(&mut ready, 1, -1);
            if ready.revents & libc::POLLHUP != 0 {
                return None;
            }
            if ready.revents & libc::POLLIN != 0
                && libc::ioctl(ready.fd, libc::SECCOMP_IOCTL_NOTIF_RECV, &mut call) == 0
            {
                return Some(call);
            }
        }
    }
}
